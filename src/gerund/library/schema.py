"""The library's tables. A released version never changes: add the next one."""

_VERSION_1 = """
CREATE TABLE encoders (
    id INTEGER PRIMARY KEY,
    identity TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL
);
-- Where content was last seen. A row outlives its file, as a drive may only be unplugged.
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path BLOB NOT NULL UNIQUE,  -- absolute, in the file system's encoding
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,  -- nanoseconds
    changed INTEGER NOT NULL,   -- nanoseconds; catches an edit that restores the modified time
    digest BLOB NOT NULL,       -- the first 16 bytes of the content's SHA-256
    kind TEXT NOT NULL,         -- 'photo' or 'video'
    taken REAL NOT NULL         -- Unix time: the capture date, or else the modified time
);
CREATE INDEX files_by_digest ON files (digest);
-- One row a photo, with `start` 0 and no `stop`; one row for each encoded frame of a video.
CREATE TABLE vectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    encoder INTEGER NOT NULL REFERENCES encoders,
    digest BLOB NOT NULL,
    start REAL NOT NULL,
    stop REAL,
    vector BLOB NOT NULL,       -- little-endian float16
    UNIQUE (encoder, digest, start)
);
-- How far each video has been read.
CREATE TABLE videos (
    encoder INTEGER NOT NULL REFERENCES encoders,
    digest BLOB NOT NULL,
    read_until REAL NOT NULL,
    finished INTEGER NOT NULL,
    warning TEXT,
    PRIMARY KEY (encoder, digest)
);
"""

_VERSION_2 = """
-- One row: the last of `files` that has been compared with the corrected pictures.
CREATE TABLE compared (last_file INTEGER NOT NULL);
INSERT INTO compared SELECT coalesce(max(id), 0) FROM files;
-- A checksum of the rules and sidecars that gave `taken`. 0 if they have not dated it yet.
ALTER TABLE files ADD COLUMN dated INTEGER NOT NULL DEFAULT 0;
-- How the picture moves during a video's stretch, as little-endian float16. NULL if not measured.
ALTER TABLE vectors ADD COLUMN movement BLOB;
-- A search for the people in one file. `finder` names the detector, or the user's boxes.
CREATE TABLE people (
    encoder INTEGER NOT NULL REFERENCES encoders,
    digest BLOB NOT NULL,
    finder TEXT NOT NULL,
    read_until REAL NOT NULL,
    finished INTEGER NOT NULL,
    left_out INTEGER NOT NULL,
    tracker TEXT,               -- JSON: where the tracks of an unfinished video stand
    PRIMARY KEY (encoder, digest, finder)
);
CREATE TABLE people_tracks (
    encoder INTEGER NOT NULL REFERENCES encoders,
    digest BLOB NOT NULL,
    finder TEXT NOT NULL,
    subject INTEGER NOT NULL,
    person NOT NULL,            -- a number or a name
    sightings BLOB NOT NULL,    -- little-endian float64: time, left, top, right, bottom
    PRIMARY KEY (encoder, digest, finder, subject)
);
CREATE TABLE people_vectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    encoder INTEGER NOT NULL REFERENCES encoders,
    digest BLOB NOT NULL,
    finder TEXT NOT NULL,
    subject INTEGER NOT NULL,
    start REAL NOT NULL,
    stop REAL,                  -- NULL in a photo
    box BLOB NOT NULL,          -- four little-endian float64
    vector BLOB NOT NULL,
    movement BLOB,
    UNIQUE (encoder, digest, finder, subject, start)
);
-- A second encoder's vector of a person, or of a moment of video, that the first left in doubt.
CREATE TABLE second_looks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    encoder INTEGER NOT NULL REFERENCES encoders,
    digest BLOB NOT NULL,
    part BLOB NOT NULL,         -- little-endian float64 time and box, then the crops' version
    vector BLOB NOT NULL,
    movement BLOB,              -- always NULL
    UNIQUE (encoder, digest, part)
);
"""

MIGRATIONS = (_VERSION_1, _VERSION_2)

VECTOR_TABLES = ("vectors", "people_vectors", "second_looks")
"""Those with an `id`, a `vector` and its `movement`."""
CONTENT_TABLES = (*VECTOR_TABLES, "videos", "people", "people_tracks")
"""All that is known of some content, by `encoder` and `digest`."""
