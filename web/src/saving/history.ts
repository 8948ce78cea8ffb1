const MOST_STEPS = 500;
/** Changes of one group that come quicker than this are one step. */
const PAUSE_MS = 1000;

/** The states that Undo and Redo move between. */
export class History<State> {
  private past: State[] = [];
  private future: State[] = [];
  private last: { group: string | undefined; time: number } | undefined;

  constructor(public present: State) {}

  get previous(): State | undefined {
    return this.past.at(-1);
  }

  get next(): State | undefined {
    return this.future.at(-1);
  }

  /** Takes a step. Quick changes of one `group`, such as the keystrokes of a word, merge. */
  push(state: State, group?: string) {
    const time = performance.now();
    const merges = group && group === this.last?.group && time - this.last.time < PAUSE_MS;
    if (!merges) this.past = [...this.past.slice(1 - MOST_STEPS), this.present];
    [this.present, this.future, this.last] = [state, [], { group, time }];
  }

  /** Goes to the previous state, or to one that lies between it and the present. */
  undo(between?: State) {
    const state = between ?? this.past.pop();
    if (!state) return;
    this.future.push(this.present);
    [this.present, this.last] = [state, undefined];
  }

  redo() {
    const state = this.future.pop();
    if (!state) return;
    this.past.push(this.present);
    [this.present, this.last] = [state, undefined];
  }

  /** Forgets the last step, for when it turns out to have changed nothing. */
  dropPrevious() {
    this.past.pop();
  }
}
