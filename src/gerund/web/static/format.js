// Numbers and names as people read them.

export const NONE = "None of these";

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) =>
  share < 0.005 ? "<1%" : share >= 0.995 ? ">99%" : `${Math.round(share * 100)}%`;
export const sentence = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

/** 75.25 gives "1:15.3", and 3675 gives "1:01:15.0". */
export function clock(seconds) {
  const tenths = Math.round(seconds * 10);
  const [hours, minutes] = [Math.floor(tenths / 36000), Math.floor(tenths / 600) % 60];
  const rest = ((tenths % 600) / 10).toFixed(1).padStart(4, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

export const span = ({ start, end }) => `${clock(start)} – ${clock(end)}`;

/** A query string without the parameters that are not set. */
export function query(parameters) {
  const set = Object.entries(parameters).filter(([, value]) => value || value === 0);
  return set.length ? `?${new URLSearchParams(set)}` : "";
}

/** Seconds from "75", "1:15", "1:01:15.5" or "4,5". NaN for anything else. */
export function seconds(text) {
  const typed = text.trim().replace(",", ".");
  if (!/^(\d+(:[0-5]?\d){0,2})?(\.\d*)?$/.test(typed) || !/\d/.test(typed)) return NaN;
  return typed.split(":").reduce((sum, part) => 60 * sum + Number(part), 0);
}

/** Whom an answer is about. */
export const whom = (person) =>
  typeof person === "number" ? `Person ${person}` : (person ?? "Whole picture");

export function asking({ person = null, group }) {
  if (group) return person === null ? sentence(group) : `${whom(person)}: ${group}`;
  return person === null ? "What is happening?" : `What is ${whom(person)} doing?`;
}
