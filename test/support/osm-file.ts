import { deflateSync } from 'node:zlib';
import { PbfWriter } from 'pbf';

function message(write) {
  const writer = new PbfWriter();
  write(writer);
  return writer.finish();
}

const steps = (values) => values.map((value, at) => value - (values[at - 1] ?? 0));
const scaled = (degrees) => Math.round(degrees * 1e7);

function block(type, data, isPacked = true) {
  const blob = message((out) => out.writeBytesField(isPacked ? 3 : 1, isPacked ? deflateSync(data) : data));
  const header = message((out) => {
    out.writeStringField(1, type);
    out.writeVarintField(3, blob.length);
  });
  const length = Buffer.alloc(4);
  length.writeUInt32BE(header.length);
  return Buffer.concat([length, header, blob]);
}

/** `writeGroup` gets a writer, and a function that gives a text's place in the block's table. */
function dataBlock(writeGroup) {
  const strings = new Map([['', 0]]);
  const index = (text) => strings.get(text) ?? strings.set(text, strings.size).size - 1;
  const group = message((out) => writeGroup(out, index));
  const table = message((out) => {
    for (const text of strings.keys()) out.writeStringField(1, text);
  });
  const data = message((out) => {
    out.writeBytesField(1, table);
    out.writeBytesField(2, group);
  });
  return block('OSMData', data);
}

function taggedBlock(field, elements, writeRest) {
  return dataBlock((group, index) => {
    for (const element of elements) {
      group.writeMessage(field, (_, out) => {
        out.writePackedVarint(2, Object.keys(element.tags ?? {}).map(index));
        out.writePackedVarint(3, Object.values(element.tags ?? {}).map(index));
        writeRest(out, element, index);
      });
    }
  });
}

export function headerBlock({ box, features = [] } = {}) {
  const header = message((out) => {
    const sides = box ? [box.west, box.east, box.north, box.south] : [];
    out.writeMessage(1, () => sides.map((degrees, at) => out.writeSVarintField(at + 1, scaled(degrees) * 100)));
    for (const feature of ['OsmSchema-V0.6', 'DenseNodes', ...features]) out.writeStringField(4, feature);
  });
  return block('OSMHeader', header, false);
}

export function denseBlock(nodes) {
  return dataBlock((group, index) =>
    group.writeMessage(2, (_, out) => {
      out.writePackedSVarint(1, steps(nodes.map(({ id }) => id)));
      out.writePackedSVarint(8, steps(nodes.map(({ lat }) => scaled(lat))));
      out.writePackedSVarint(9, steps(nodes.map(({ lon }) => scaled(lon))));
      const pairs = nodes.flatMap(({ tags = {} }) => [...Object.entries(tags).flat().map(index), 0]);
      out.writePackedVarint(10, pairs);
    }),
  );
}

export function wayBlock(ways) {
  return taggedBlock(3, ways, (out, { id, nodes }) => {
    out.writeVarintField(1, id);
    out.writePackedSVarint(8, steps(nodes));
  });
}

/** An `.osm.pbf`. A way lists its `nodes`, and a relation its `ways` as pairs of an id and a role. */
export function osmFile({ nodes = [], plainNodes = [], ways = [], relations = [], ...header }) {
  return Buffer.concat([
    headerBlock(header),
    denseBlock(nodes),
    taggedBlock(1, plainNodes, (out, { id, lat, lon }) => {
      out.writeSVarintField(1, id);
      out.writeSVarintField(8, scaled(lat));
      out.writeSVarintField(9, scaled(lon));
    }),
    wayBlock(ways),
    taggedBlock(4, relations, (out, { id, ways: members }, index) => {
      out.writeVarintField(1, id);
      out.writePackedVarint(
        8,
        members.map(([, role]) => index(role)),
      );
      out.writePackedSVarint(9, steps(members.map(([way]) => way)));
      out.writePackedVarint(10, Array(members.length).fill(1));
    }),
  ]);
}
