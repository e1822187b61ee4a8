import ipaddr from 'ipaddr.js';

export const REACHES = ['internet', 'local-network', 'this-machine'] as const;
type Reach = (typeof REACHES)[number];

const REMEDY = 'The operator can set SOJOURN_PUBLIC_URL to an https:// address that phones can reach from anywhere.';
const LOCAL_NAME = /^[^.]+$|\.(local|lan|home|internal|home\.arpa|ts\.net)$/;

function reachOf(host: string): Reach {
  if (ipaddr.isValid(host)) {
    const range = ipaddr.process(host).range();
    if (range === 'loopback' || range === 'unspecified') return 'this-machine';
    return range === 'unicast' ? 'internet' : 'local-network';
  }
  if (/(^|\.)localhost$/.test(host)) return 'this-machine';
  return LOCAL_NAME.test(host) ? 'local-network' : 'internet';
}

/** Whether a phone can reach the server, judged from its address alone. */
export function judgeAddress(url: string): { url: string; reach: Reach; warning: string | null } {
  const { hostname, protocol } = new URL(url);
  const reach = reachOf(hostname.replace(/^\[|\]$|\.$/g, ''));
  const problems = [
    reach === 'this-machine' && `A phone cannot reach ${url}: that address works only on the server itself.`,
    reach === 'local-network' &&
      `A phone reaches ${url} only on the same network or VPN. Elsewhere it keeps its fixes, and check-ins come late.`,
    reach !== 'this-machine' &&
      protocol === 'http:' &&
      'Over http://, locations and passwords travel unencrypted, and some apps refuse to send them.',
  ].filter(Boolean);
  return { url, reach, warning: problems.length > 0 ? [...problems, REMEDY].join(' ') : null };
}
