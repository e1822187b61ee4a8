import { once } from 'node:events';
import { createServer } from 'node:http';

const BACKGROUNDS = { '/light.json': '#e9eee9', '/dark.json': '#20282b' };

/** Invented places, in the form of Photon's replies. */
const GAZETTEER = [
  { name: 'Town Library', street: 'Mill Lane', city: 'Exampleton', country: 'Exampleland', at: [9.25, 48.5] },
  { name: 'Harbour Café', street: 'Quay Street', city: 'Exampleton', country: 'Exampleland', at: [9.26, 48.505] },
].map(({ at, ...properties }) => ({ type: 'Feature', geometry: { type: 'Point', coordinates: at }, properties }));

function answer({ pathname, searchParams }) {
  const colour = BACKGROUNDS[pathname];
  if (colour) {
    return [
      200,
      { version: 8, sources: {}, layers: [{ id: 'land', type: 'background', paint: { 'background-color': colour } }] },
    ];
  }
  if (pathname !== '/api') return [404, { message: 'Not found' }];
  const wanted = searchParams.get('q')?.toLowerCase();
  if (!wanted) return [400, { message: "missing search term 'q'" }];
  const features = GAZETTEER.filter(({ properties }) => properties.name.toLowerCase().includes(wanted));
  return [200, { type: 'FeatureCollection', features }];
}

/** Stand-ins for the map style and search providers. `requests` lists all that they learn. */
export async function startProviders() {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    const [status, body] = answer(new URL(request.url, url));
    response
      .writeHead(status, { 'content-type': 'application/json', 'access-control-allow-origin': '*' })
      .end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    requests,
    env: {
      SOJOURN_MAP_STYLE_URL: `${url}/light.json`,
      SOJOURN_MAP_DARK_STYLE_URL: `${url}/dark.json`,
      SOJOURN_SEARCH_URL: `${url}/api`,
    },
    close: () => server.close().closeAllConnections(),
  };
}
