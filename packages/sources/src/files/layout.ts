import { type Heading, valuesIn, withInferredColumns } from './cell-content.ts';
import { type Columns, columnsOf, type Field } from './columns.ts';
import { Row } from './row.ts';
import type { JsonObject } from './values/json.ts';

type Cells = JsonObject | string[];

/** The fields that a value nested in a cell may supply. A place's settings never come from there. */
const INNER_FIELDS: Field[] = ['lat', 'lon', 'latE7', 'lonE7', 'time', 'accuracy', 'speed', 'name'];
/** Columns whose text is also searched for nested values. */
const TEXT_FIELDS: Field[] = ['name', 'position'];
const MAX_CACHED_LAYOUTS = 64;
const MAX_NESTING = 2;

/** The columns of a table, or of the objects that share a set of keys. */
export class Layout {
  readonly columns: Columns;
  /** The columns whose names match no field. */
  readonly #unmatched: Heading[];
  readonly #searched: Heading[];

  static of(names: string[], byIndex: boolean): Layout {
    const columns = columnsOf(names, byIndex);
    const all = names.map((name, index) => ({ key: byIndex ? index : name, name }));
    const taken = new Set(Object.values(columns).map(({ key }) => key));
    const texts = TEXT_FIELDS.map((field) => columns[field]?.key);
    const unmatched = all.filter(({ key }) => !taken.has(key));
    return new Layout(columns, unmatched, [...unmatched, ...all.filter(({ key }) => texts.includes(key))]);
  }

  private constructor(columns: Columns, unmatched: Heading[], searched: Heading[]) {
    this.columns = columns;
    this.#unmatched = unmatched;
    this.#searched = searched;
  }

  /** This layout, plus the columns that can be recognised from one row's content. */
  inferredFrom(cells: Cells): Layout {
    const columns = withInferredColumns(this.columns, this.#unmatched, cells as Record<string | number, unknown>);
    return new Layout(columns, this.#unmatched, this.#searched);
  }

  /** The row, with any field that it lacks taken from the values inside its cells. */
  row(cells: Cells, depth = 0): Row {
    let row = new Row(cells, this.columns);
    for (const { key, name } of depth < MAX_NESTING ? this.#searched : []) {
      const values = valuesIn((cells as Record<string | number, unknown>)[key], name);
      if (values) row = row.filledFrom(rowOf(values, depth + 1), INNER_FIELDS);
    }
    return row;
  }
}

/** Cached by their keys, as a record nearly always has the same keys as a recent one. */
const layoutCache = new Map<string, Layout>();

/** A flat JSON object, or a feature's properties. */
export function rowOf(properties: JsonObject, depth = 0): Row {
  const keys = Object.keys(properties).filter((key) => (properties[key] ?? '') !== '');
  const names = keys.join('\n');
  if (layoutCache.size >= MAX_CACHED_LAYOUTS) layoutCache.clear();
  const layout = layoutCache.get(names) ?? Layout.of(keys, false);
  layoutCache.set(names, layout);
  return layout.inferredFrom(properties).row(properties, depth);
}
