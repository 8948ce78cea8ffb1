// JSON in the browser's storage, which may be full or forbidden.

import * as v from "valibot";

class Store {
  constructor(private readonly area: "localStorage" | "sessionStorage") {}

  get<T>(key: string, schema: v.GenericSchema<unknown, T>): T | undefined {
    return this.attempt((storage) => {
      const text = storage.getItem(key);
      return text === null ? undefined : v.parse(schema, JSON.parse(text));
    });
  }

  /** False if the browser refuses. */
  set(key: string, value: unknown): boolean {
    const set = (storage: Storage) => {
      storage.setItem(key, JSON.stringify(value));
      return true;
    };
    return this.attempt(set) ?? false;
  }

  remove(key: string) {
    this.attempt((storage) => storage.removeItem(key));
  }

  keys(): string[] {
    return this.attempt((storage) => Object.keys(storage)) ?? [];
  }

  private attempt<T>(act: (storage: Storage) => T): T | undefined {
    try {
      return act(window[this.area]);
    } catch {
      return undefined;
    }
  }
}

/** Shared by all tabs. */
export const shared = new Store("localStorage");

/** This tab's own, which lasts over a reload. */
export const thisTab = new Store("sessionStorage");
