import 'maplibre-gl/dist/maplibre-gl.css';
import { AttributionControl, Map as MapLibre, NavigationControl, ScaleControl, setWorkerUrl } from 'maplibre-gl';
import workerUrl from 'maplibre-gl/dist/maplibre-gl-csp-worker.js?url';

// The worker is loaded from a file, as the content security policy allows no script from a blob.
setWorkerUrl(workerUrl);

/** Null where the browser has no WebGL. */
export function createMap(container: HTMLElement, cooperativeGestures: boolean): MapLibre | null {
  let map: MapLibre;
  try {
    map = new MapLibre({
      container,
      cooperativeGestures,
      center: [10, 30],
      zoom: 1,
      maxZoom: 20,
      maxPitch: 0,
      dragRotate: false,
      attributionControl: false,
    });
  } catch {
    container.replaceChildren();
    return null;
  }
  map.touchZoomRotate.disableRotation();
  map.keyboard.disableRotation();
  map.addControl(new AttributionControl(), 'bottom-right');
  map.addControl(new NavigationControl({ showCompass: false }), 'bottom-right');
  map.addControl(new ScaleControl(), 'bottom-left');
  return map;
}
