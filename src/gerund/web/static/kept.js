// What one tab remembers, through a reload too.

export function kept(name, first) {
  let value = JSON.parse(sessionStorage.getItem(name)) ?? first;
  return {
    get value() {
      return value;
    },
    set value(next) {
      value = next;
      try {
        sessionStorage.setItem(name, JSON.stringify(next));
      } catch {
        sessionStorage.removeItem(name); // too large, so it lasts only until a reload
      }
    },
  };
}
