import { skipToken, useQuery } from '@tanstack/react-query';
import type { StyleSpecification } from 'maplibre-gl';
import { useMemo, useState } from 'react';
import { useInstallation } from '../api/session.ts';
import { PALETTES, useScheme } from './palette.ts';

async function fetchStyle(url: string): Promise<StyleSpecification> {
  const response = await fetch(url);
  const style = await response.json();
  if (!response.ok || !Array.isArray(style.layers)) throw new Error('That is no map style.');
  return style;
}

/** The provider's style for the theme; a plain background until it comes, and if it never does. */
export function useBaseStyle(): { style: StyleSpecification; failed: boolean; refuse: () => void } {
  const scheme = useScheme();
  const url = useInstallation().mapStyles?.[scheme];
  const { data, isError } = useQuery({
    queryKey: ['map-style', url],
    queryFn: url ? () => fetchStyle(url) : skipToken,
    staleTime: Number.POSITIVE_INFINITY,
  });
  const [refused, setRefused] = useState<StyleSpecification>();
  const provided = data === refused ? undefined : data;
  const style = useMemo<StyleSpecification>(
    () =>
      provided ?? {
        version: 8,
        sources: {},
        layers: [{ id: 'land', type: 'background', paint: { 'background-color': PALETTES[scheme].land } }],
      },
    [provided, scheme],
  );
  return { style, failed: isError || provided !== data, refuse: () => setRefused(data) };
}

/**
 * Picks a font that the style already uses, as a provider serves no others. If the style has none, the browser draws
 * the text.
 */
export function labelFont({ glyphs, layers }: StyleSpecification): string[] {
  const fonts = layers
    .map((layer): unknown => layer.type === 'symbol' && layer.layout?.['text-font'])
    .filter((font): font is string[] => Array.isArray(font) && font.every((name) => /^[A-Z]/.test(name)));
  const bold = fonts.find(([name]) => /bold|medium/i.test(name ?? ''));
  return (glyphs && (bold ?? fonts[0])) || ['Noto Sans Medium', 'system-ui'];
}
