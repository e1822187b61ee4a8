export const APP_IDS = ['owntracks', 'overland', 'traccar-client', 'osmand', 'gpslogger', 'script'] as const;
export type AppId = (typeof APP_IDS)[number];

export interface App {
  name: string;
  summary: string;
  platforms: ('android' | 'ios')[];
  website: string | null;
  /** What to do on the phone, in order. */
  steps: string[];
}

const ALLOW_LOCATION = "In the phone's settings, let the app use your precise location all the time.";
const SPARE_BATTERY = "On Android, set the app's battery use to Unrestricted, or the system will stop it.";

export const APPS: Record<AppId, App> = {
  owntracks: {
    name: 'OwnTracks',
    summary:
      'The best choice: easy on the battery, and Sojourn has it wake when you reach a place. An iPhone chimes at each one that you pass, until you silence it as the set-up shows.',
    platforms: ['android', 'ios'],
    website: 'https://owntracks.org',
    steps: [
      ALLOW_LOCATION,
      SPARE_BATTERY,
      "In the app's settings, allow external configuration. Recent versions refuse set-up links until you do.",
      'Open the link on the phone, or scan the code with its camera, and accept the configuration.',
      'Check that remote commands and remote configuration are on, so that the app takes your places as regions.',
      'An iPhone chimes as you enter or leave each of those, even in passing. To stop that, open Settings › Notifications › OwnTracks, and turn off Sounds or Allow Notifications. Check-ins go on.',
      'Tap the upload arrow above the map to send a first fix.',
    ],
  },
  overland: {
    name: 'Overland',
    summary: 'Records a detailed track and uploads it in batches, so check-ins come a little later.',
    platforms: ['ios'],
    website: 'https://overland.p3k.app',
    steps: [
      ALLOW_LOCATION,
      'Open the link on the phone, or scan the code with its camera.',
      'Set the send interval to 1 minute, and turn visit tracking on.',
      "Leave the logging mode on All Data: the app's OwnTracks mode sends wrong times.",
      'Turn tracking on, and tap Send Now.',
    ],
  },
  'traccar-client': {
    name: 'Traccar Client',
    summary: 'Simple, and keeps its fixes while offline.',
    platforms: ['android', 'ios'],
    website: 'https://www.traccar.org/client/',
    steps: [
      ALLOW_LOCATION,
      SPARE_BATTERY,
      "In the app's settings, scan the code. In a version with no scanner, enter the values by hand.",
      'Keep offline buffering on.',
      'Turn continuous tracking on, and tap Send location.',
    ],
  },
  osmand: {
    name: 'OsmAnd',
    summary: 'A map app that sends fixes only while it records a trip.',
    platforms: ['android'],
    website: 'https://osmand.net',
    steps: [
      ALLOW_LOCATION,
      SPARE_BATTERY,
      'Turn on the Trip recording plugin, and open Online tracking in its settings.',
      'Enter the values, turn online tracking on, and start recording.',
    ],
  },
  gpslogger: {
    name: 'GPSLogger',
    summary: 'Light, but drops a fix after three failed tries, so a long outage of the server leaves a gap.',
    platforms: ['android'],
    website: 'https://gpslogger.app',
    steps: [
      ALLOW_LOCATION,
      SPARE_BATTERY,
      'Under Logging details, turn on Log to custom URL, and enter the values.',
      'Under General options, turn on Start on bootup, and tap Start Logging.',
    ],
  },
  script: {
    name: 'A script',
    summary: 'Post batches of fixes as JSON from anything that speaks HTTP.',
    platforms: [],
    website: null,
    steps: ['Post the body to the URL, with the header.', 'On status 503, wait as Retry-After says and send it again.'],
  },
};
