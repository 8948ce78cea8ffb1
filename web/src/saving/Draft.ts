// What one view shows in this tab, with its undo history. It becomes a stored draft at its first edit.

import * as v from "valibot";
import { draftsOf, findDraft, newId, readDraft, writeDraft } from "./drafts";
import { History } from "./history";
import { VERSION, withSettings, workOf, type Kind } from "./kind";
import { linkTo } from "./link";
import { thisTab } from "./storage";

const NOT_KEPT = "This browser will not keep your draft. Save it, or copy its link.";

/** A place in the store, shared by all the steps of one draft. */
interface Slot {
  id: string;
  /** The work that this tab last knew to be there. Undefined until the first edit. */
  stored: string | undefined;
}

interface Step<T> {
  slot: Slot;
  value: T;
}

export interface Notice {
  text: string;
  action?: { label: string; run: () => void };
}

export interface How {
  /** Quick changes of one group are undone together. */
  group?: string;
  /** Leaves the stored draft as it is, and goes on in a new one. */
  fork?: boolean;
}

export class Draft<T extends object> {
  notice: Notice | undefined;
  /** Changes when something else is opened. */
  generation = 0;
  readonly listeners = new Set<() => void>();
  private readonly history: History<Step<T>>;

  /** Starts from what the tab showed before a reload, or else from `migrated` or the latest draft. */
  constructor(
    readonly kind: Kind<T>,
    migrated?: T,
  ) {
    this.history = new History(
      this.recalled() ?? this.opened(migrated ?? draftsOf(kind)[0]?.value ?? kind.initial()),
    );
    const keepOwnWork = () => this.save(this.overwritten());
    addEventListener("storage", keepOwnWork);
    keepOwnWork();
  }

  get value(): T {
    return this.history.present.value;
  }

  get canUndo(): boolean {
    return (this.history.previous ?? this.kind.stepBack?.(this.value)) !== undefined;
  }

  get canRedo(): boolean {
    return this.history.next !== undefined;
  }

  link = (): string => new URL(linkTo(this.kind.view, this.value), location.href).href;

  change = (changes: Partial<T> | ((value: T) => Partial<T>), { group, fork }: How = {}) => {
    const before = this.history.present;
    const changed = typeof changes === "function" ? changes(before.value) : changes;
    const value = { ...before.value, ...changed };
    if (this.sameWork(value, before.value)) return this.amend(value);
    const slot = fork ? { id: newId(), stored: undefined } : before.slot;
    this.history.push({ slot, value }, fork ? undefined : group);
    if (this.notice?.action?.run === this.undo) this.notice = undefined;
    this.save(true);
  };

  /** A change that is no step for Undo, and makes no draft. */
  amend = (changes: Partial<T>) => {
    const { previous, present } = this.history;
    const value = { ...present.value, ...changes };
    if (previous?.slot === present.slot && this.sameWork(previous.value, value)) {
      this.history.dropPrevious();
    }
    this.history.present = { ...present, value };
    this.save(this.isStored());
  };

  /** Opens something else. What was edited stays in the store. */
  replace = (value: T) => {
    const before = this.history.present;
    this.notice = undefined;
    if (this.sameWork(value, before.value)) return this.amend(value);
    if (this.isStored()) {
      const action = { label: "Bring it back", run: () => this.replace(before.value) };
      this.notice = { text: "What you had is kept under Drafts.", action };
    }
    this.history.push(this.opened(value));
    this.generation += 1;
    this.save(false);
  };

  undo = () => {
    const { previous, present } = this.history;
    const value = previous?.slot === present.slot ? undefined : this.kind.stepBack?.(present.value);
    this.travel(() => this.history.undo(value && { ...present, value }));
  };

  redo = () => this.travel(() => this.history.redo());

  tell = (text: string | undefined, action?: Notice["action"]) => {
    this.notice = text === undefined ? undefined : { text, action };
    this.listeners.forEach((listener) => listener());
  };

  private travel(move: () => void) {
    const before = this.history.present;
    move();
    const { slot, value } = this.history.present;
    if (slot !== before.slot) this.generation += 1;
    else this.history.present = { slot, value: withSettings(this.kind, value, before.value) };
    this.notice = undefined;
    this.save(this.isStored());
  }

  private recalled(): Step<T> | undefined {
    const schema = v.object({ id: v.string(), edited: v.boolean(), value: v.unknown() });
    const tab = thisTab.get(this.tabKey(), schema);
    const read = tab && v.safeParse(this.kind.schema, tab.value);
    if (!tab || !read?.success) return undefined;
    const stored = tab.edited ? workOf(this.kind, read.output) : undefined;
    return { slot: { id: tab.id, stored }, value: read.output };
  }

  /** A value that the store has goes on as that draft. */
  private opened(value: T): Step<T> {
    const draft = findDraft(this.kind, value);
    return { slot: { id: draft?.id ?? newId(), stored: draft && workOf(this.kind, value) }, value };
  }

  private isStored(): boolean {
    return readDraft(this.kind, this.history.present.slot.id) !== undefined;
  }

  /** Whether another tab has edited this draft since this one wrote it. */
  private overwritten(): boolean {
    const { slot } = this.history.present;
    const draft = readDraft(this.kind, slot.id);
    return draft !== undefined && workOf(this.kind, draft.value) !== slot.stored;
  }

  private save(toStore: boolean) {
    const { kind } = this;
    const { slot, value } = this.history.present;
    if (toStore) {
      // Two tabs that edit one draft make two drafts.
      if (this.overwritten()) slot.id = findDraft(kind, value)?.id ?? newId();
      const kept = writeDraft({ id: slot.id, kind, changed: Date.now(), value });
      if (kept) slot.stored = workOf(kind, value);
      else this.notice = { text: NOT_KEPT };
    }
    thisTab.set(this.tabKey(), { id: slot.id, edited: slot.stored !== undefined, value });
    this.listeners.forEach((listener) => listener());
  }

  private sameWork(a: T, b: T): boolean {
    return workOf(this.kind, a) === workOf(this.kind, b);
  }

  private tabKey(): string {
    return `oddsmith/${VERSION}/tab/${this.kind.view}`;
  }
}
