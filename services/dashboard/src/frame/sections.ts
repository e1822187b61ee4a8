import {
  type Icon,
  IconChartBar,
  IconCurrentLocation,
  IconDeviceMobile,
  IconFlag,
  IconMapPin,
  IconRoute,
  IconSend,
  IconShieldCog,
  IconTargetArrow,
  IconUserCircle,
  IconUsersGroup,
} from '@tabler/icons-react';
import { type ComponentType, lazy } from 'react';

export interface Section {
  /** Its page also gets every path beneath this one. */
  path: string;
  label: string;
  icon: Icon;
  /** The daily ones are on a phone's bottom bar, and the rest under More. With none, only other pages lead to it. */
  group?: 'daily' | 'set-up' | 'account';
  adminOnly?: true;
  page: ComponentType;
}

export const SECTIONS: Section[] = [
  {
    path: '/',
    label: 'Now',
    icon: IconCurrentLocation,
    group: 'daily',
    page: lazy(() => import('../pages/now/page.tsx')),
  },
  {
    path: '/places',
    label: 'Places',
    icon: IconMapPin,
    group: 'daily',
    page: lazy(() => import('../pages/places/page.tsx')),
  },
  {
    path: '/timeline',
    label: 'Timeline',
    icon: IconRoute,
    group: 'daily',
    page: lazy(() => import('../pages/timeline/page.tsx')),
  },
  {
    path: '/statistics',
    label: 'Statistics',
    icon: IconChartBar,
    group: 'daily',
    page: lazy(() => import('../pages/statistics/page.tsx')),
  },
  {
    path: '/near-misses',
    label: 'Near misses',
    icon: IconTargetArrow,
    page: lazy(() => import('../pages/near-misses/page.tsx')),
  },
  {
    path: '/groups',
    label: 'Groups',
    icon: IconUsersGroup,
    group: 'set-up',
    page: lazy(() => import('../pages/groups/page.tsx')),
  },
  {
    path: '/devices',
    label: 'Devices',
    icon: IconDeviceMobile,
    group: 'set-up',
    page: lazy(() => import('../pages/devices/page.tsx')),
  },
  {
    path: '/destinations',
    label: 'Destinations',
    icon: IconSend,
    group: 'set-up',
    page: lazy(() => import('../pages/destinations/page.tsx')),
  },
  {
    path: '/start',
    label: 'Getting started',
    icon: IconFlag,
    group: 'set-up',
    page: lazy(() => import('../pages/start/page.tsx')),
  },
  {
    path: '/account',
    label: 'Account',
    icon: IconUserCircle,
    group: 'account',
    page: lazy(() => import('../pages/account/page.tsx')),
  },
  {
    path: '/admin',
    label: 'Admin',
    icon: IconShieldCog,
    group: 'account',
    adminOnly: true,
    page: lazy(() => import('../pages/admin/page.tsx')),
  },
];

export function sectionAt(path: string): Section | undefined {
  return SECTIONS.find((section) => section.path === `/${path.split('/')[1]}`);
}
