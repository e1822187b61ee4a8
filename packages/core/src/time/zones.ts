/** Zones on the map of zones that are newer than Node 20.19, each with an older one whose clocks agree with it today. */
const OLDER_NAMES = new Map([['America/Coyhaique', 'America/Punta_Arenas']]);

/** The zone under a name that every supported Node knows. `Intl` throws on any other. */
export function knownZone(timeZone: string): string {
  return OLDER_NAMES.get(timeZone) ?? timeZone;
}
