import { useComputedColorScheme } from '@mantine/core';
import type { Tone } from './types.ts';

export type Palette = Record<Tone | 'land' | 'text' | 'halo', `#${string}`>;

export const PALETTES: Record<'light' | 'dark', Palette> = {
  light: {
    sea: '#0b7469',
    blue: '#1c64d1',
    amber: '#a85a00',
    violet: '#7048c8',
    red: '#bd2c25',
    grey: '#5d6c71',
    land: '#e9eeec',
    text: '#1a2427',
    halo: '#ffffff',
  },
  dark: {
    sea: '#45c1b0',
    blue: '#6cacff',
    amber: '#f5b04c',
    violet: '#b49cf5',
    red: '#f17c75',
    grey: '#9eacb0',
    land: '#20282b',
    text: '#e3e9ea',
    halo: '#131819',
  },
};

export function useScheme(): 'light' | 'dark' {
  return useComputedColorScheme('light', { getInitialValueInEffect: false });
}

export function usePalette(): Palette {
  return PALETTES[useScheme()];
}
