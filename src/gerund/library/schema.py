"""The library's tables. A change needs a new VERSION and a tested migration."""

VERSION = 1

TABLES = """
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
