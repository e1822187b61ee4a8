import { hash } from 'node:crypto';

/** The same seed gives the same choices. Where they land in the services' work still depends on timing. */
export function seeded(seed) {
  let draws = 0;
  const next = () => hash('sha256', `${seed} ${draws++}`, 'buffer').readUInt32BE() / 2 ** 32;
  return {
    between: (low, high) => low + next() * (high - low),
    pick: (items) => items[Math.floor(next() * items.length)],
    shuffled: (items) =>
      items
        .map((item) => [next(), item])
        .sort(([a], [b]) => a - b)
        .map(([, item]) => item),
  };
}
