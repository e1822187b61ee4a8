/**
 * Holds items that come and go thousands of times a second. A Set or Map would not do: V8 chains each table that they
 * outgrow to the next, which keeps removed items alive until a full collection and makes every minor one slow.
 */
export class Slots<Item> {
  readonly #items: (Item | undefined)[] = [];
  readonly #free: number[] = [];

  /** Gives the item's slot, which is used again once the item has been taken. */
  add(item: Item): number {
    const slot = this.#free.pop() ?? this.#items.length;
    this.#items[slot] = item;
    return slot;
  }

  take(slot: number): Item | undefined {
    const item = this.#items[slot];
    if (item !== undefined) this.#free.push(slot);
    this.#items[slot] = undefined;
    return item;
  }

  all(): Item[] {
    return this.#items.filter((item) => item !== undefined);
  }
}
