type Listener = (text: string) => void;

/** This process's listeners for announcements. */
export class Listeners {
  readonly #all = new Set<{ topic: string; listener: Listener }>();

  add(topic: string, listener: Listener): () => void {
    const entry = { topic, listener };
    this.#all.add(entry);
    return () => this.#all.delete(entry);
  }

  tell(topic: string, text: string): void {
    for (const entry of this.#all) if (entry.topic === topic) entry.listener(text);
  }
}
