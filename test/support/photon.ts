import { once } from 'node:events';
import { createServer } from 'node:http';
import { distanceMetres } from '@sojourn/core/geo';

const PARAMETERS = ['lat', 'lon', 'radius', 'limit', 'lang', 'osm_tag', 'layer'];

/** Stands in for Photon's `/reverse`, over `elements` of `{ name, tag, lat, lon }`. Set `intercept` to answer otherwise. */
export async function startPhoton(elements) {
  const photon = { requests: [], intercept: undefined };
  const server = createServer(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, 'http://photon');
    const position = { lat: Number(query.get('lat')), lon: Number(query.get('lon')) };
    photon.requests.push({ position, url: request.url, headers: request.headers });
    if (await photon.intercept?.(response)) return;
    const send = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    if (pathname !== '/reverse') return send(404, {});
    if (![...query.keys()].every((name) => PARAMETERS.includes(name)))
      return send(400, { message: 'Unknown parameter' });
    const tags = query.getAll('osm_tag');
    const features = elements
      .map((element, index) => ({ ...element, id: index + 1, away: distanceMetres(element, position) }))
      .filter(({ away }) => away <= Number(query.get('radius') ?? 1) * 1000)
      .filter(({ tag }) => tags.length === 0 || tags.includes(tag) || tags.includes(tag.split(':')[0]))
      .sort((a, b) => a.away - b.away)
      .slice(0, Number(query.get('limit') ?? 1))
      .map(({ id, name, tag, lat, lon }) => ({
        type: 'Feature',
        geometry: { type: 'Point', coordinates: [lon, lat] },
        properties: { name, osm_type: 'N', osm_id: id, osm_key: tag.split(':')[0], osm_value: tag.split(':')[1] },
      }));
    send(200, { type: 'FeatureCollection', features });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const close = () => server.close().closeAllConnections();
  return Object.assign(photon, { searchUrl: `http://127.0.0.1:${server.address().port}/api`, close });
}
