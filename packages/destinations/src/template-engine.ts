import { Context, type FilterImplOptions, Liquid } from 'liquidjs';

/** The allowed tags. The others read files, loop or capture output. */
const TAGS = ['if', 'unless', 'case', 'assign', 'comment', 'raw'];

// Costs are counted in characters, never in time, so that a template gets the same answer on a busy machine.
const MAX_TOTAL_COST = 60_000;
const MAX_VALUE_COST = 8000;
const ITEM_COST = 10;
const FILTER_COST = 100;
/** Liquid's own limit on allocation, which stops a range or a filter before it builds something huge. */
const MAX_ALLOCATED = 20_000;
const TOO_COSTLY = 'is too costly to work out. Use shorter texts and lists, or fewer filters';

/** Counts an item each time that it appears: a list that holds another twice is cheap to make, but costly to read. */
function sizeOf(value: unknown): number {
  if (typeof value === 'string') return value.length;
  if (typeof value !== 'object' || value === null) return 1;
  let size = 0;
  for (const item of Array.isArray(value) ? value : Object.values(value)) {
    size += ITEM_COST + sizeOf(item);
    if (size > MAX_VALUE_COST) break;
  }
  return size;
}

/** With no loops, all the work is on values that are read or filtered, so charging for their sizes bounds it. */
class MeteredContext extends Context {
  #spent = 0;

  charge(value: unknown, times = 1): void {
    const size = sizeOf(value);
    this.#spent += size * times;
    if (size > MAX_VALUE_COST || this.#spent > MAX_TOTAL_COST) throw new Error(TOO_COSTLY);
  }

  chargeFilter(input: unknown, args: unknown[]): void {
    this.#spent += FILTER_COST;
    this.charge(input);
    // A filter such as `where_exp` evaluates its argument once for each item.
    for (const arg of args) this.charge(arg, Array.isArray(input) ? Math.max(1, input.length) : 1);
  }

  override readProperty(...args: Parameters<Context['readProperty']>): unknown {
    const value = super.readProperty(...args);
    this.charge(value);
    return value;
  }
}

function metered(filter: FilterImplOptions): FilterImplOptions {
  const { handler, raw } = typeof filter === 'function' ? { handler: filter, raw: false } : filter;
  return {
    raw,
    handler(input, ...args) {
      (this.context as MeteredContext).chargeFilter(input, args);
      return handler.call(this, input, ...args);
    },
  };
}

const liquid = new Liquid({
  ownPropertyOnly: true,
  strictVariables: true,
  strictFilters: true,
  memoryLimit: MAX_ALLOCATED,
});
for (const tag of Object.keys(liquid.tags)) if (!TAGS.includes(tag)) delete liquid.tags[tag];
for (const [name, filter] of Object.entries(liquid.filters)) liquid.registerFilter(name, metered(filter));

/** Throws where the template is wrong or too costly. */
export function renderTemplate(template: string, variables: object): string {
  return liquid.parseAndRenderSync(template, new MeteredContext(variables, liquid.options, { sync: true }, { liquid }));
}
