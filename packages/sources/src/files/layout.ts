import { type Heading, valuesIn, withPlainColumns } from './cell-content.ts';
import { type Columns, columnsOf, type Field } from './columns.ts';
import { Row } from './row.ts';
import type { JsonObject } from './values/json.ts';

type Cells = JsonObject | string[];

/** What a value inside a cell may stand for. A place's settings never come from there. */
const INNER_FIELDS: Field[] = ['lat', 'lon', 'latE7', 'lonE7', 'time', 'accuracy', 'speed', 'name'];
/** Columns that may hold more than their names say. */
const TEXT_FIELDS: Field[] = ['name', 'position'];
const LAYOUTS_REMEMBERED = 64;
const DEEPEST_VALUE = 2;

/** The columns of a table, or of the objects that share a set of keys. */
export class Layout {
  readonly columns: Columns;
  /** Those whose names give no field. */
  readonly #spare: Heading[];
  readonly #searched: Heading[];

  static of(names: string[], byIndex: boolean): Layout {
    const columns = columnsOf(names, byIndex);
    const all = names.map((name, index) => ({ key: byIndex ? index : name, name }));
    const taken = new Set(Object.values(columns).map(({ key }) => key));
    const texts = TEXT_FIELDS.map((field) => columns[field]?.key);
    const spare = all.filter(({ key }) => !taken.has(key));
    return new Layout(columns, spare, [...spare, ...all.filter(({ key }) => texts.includes(key))]);
  }

  private constructor(columns: Columns, spare: Heading[], searched: Heading[]) {
    this.columns = columns;
    this.#spare = spare;
    this.#searched = searched;
  }

  /** With what the names left open, and one row's content makes plain. */
  taughtBy(cells: Cells): Layout {
    const columns = withPlainColumns(this.columns, this.#spare, cells as Record<string | number, unknown>);
    return new Layout(columns, this.#spare, this.#searched);
  }

  /** The row, with any field that it lacks taken from the values inside its cells. */
  row(cells: Cells, depth = 0): Row {
    let row = new Row(cells, this.columns);
    for (const { key, name } of depth < DEEPEST_VALUE ? this.#searched : []) {
      const values = valuesIn((cells as Record<string | number, unknown>)[key], name);
      if (values) row = row.filledFrom(rowOf(values, depth + 1), INNER_FIELDS);
    }
    return row;
  }
}

/** Records nearly always have the keys of one shortly before. */
const namedLayouts = new Map<string, Layout>();

/** A flat JSON object, or a feature's properties. */
export function rowOf(properties: JsonObject, depth = 0): Row {
  const keys = Object.keys(properties).filter((key) => (properties[key] ?? '') !== '');
  const names = keys.join('\n');
  if (namedLayouts.size >= LAYOUTS_REMEMBERED) namedLayouts.clear();
  const layout = namedLayouts.get(names) ?? Layout.of(keys, false);
  namedLayouts.set(names, layout);
  return layout.taughtBy(properties).row(properties, depth);
}
