// Small records that outlive the page. Each has a key of its own, so tabs never overwrite each other.

// Holds what localStorage would not take: it may be full, or switched off in a frame.
const memory = new Map();

export const isDurable = () => memory.size === 0;

export function storedKeys() {
  try {
    return Object.keys(localStorage);
  } catch {
    return [];
  }
}

export class Shelf {
  constructor(name, { worker, sync_url }) {
    this.prefix = `dropturk ${worker} ${sync_url} ${name} `;
  }

  put(key, value = true) {
    try {
      localStorage.setItem(this.prefix + key, JSON.stringify(value));
      memory.delete(this.prefix + key);
    } catch {
      memory.set(this.prefix + key, JSON.stringify(value));
    }
  }

  get(key) {
    return JSON.parse(memory.get(this.prefix + key) ?? localStorage.getItem(this.prefix + key));
  }

  remove(key) {
    memory.delete(this.prefix + key);
    if (storedKeys().length) localStorage.removeItem(this.prefix + key);
  }

  clear() {
    for (const key of this.keys()) this.remove(key);
  }

  keys() {
    const all = [...new Set([...storedKeys(), ...memory.keys()])];
    return all.filter((key) => key.startsWith(this.prefix)).map((key) => key.slice(this.prefix.length));
  }

  values() {
    return this.keys().map((key) => this.get(key)).filter(Boolean);
  }
}
