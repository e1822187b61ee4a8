import { expect, it } from 'vitest';
import { checkTemplate, EXAMPLE_FACTS, renderMessage, shortened } from './template.ts';

it("gives the time and date in the place's zone", async () => {
  const facts = { ...EXAMPLE_FACTS, timeZone: 'Pacific/Honolulu' };
  expect(await renderMessage('{{ date }} {{ time }}', facts)).toBe('3 March 2026 23:30');
});

it('takes a name for text, on one line', async () => {
  const facts = { ...EXAMPLE_FACTS, place: '{{ name }}\n<b>\u2028x' };
  expect(await renderMessage('{{ place }}\n{{ visits }}', facts)).toBe('{{ name }} <b> x\n3');
});

it('takes conditions', async () => {
  const template = '{% if visits == 1 %}First time{% else %}Back{% endif %} at {{ place | upcase }}';
  expect(await renderMessage(template, EXAMPLE_FACTS)).toBe('Back at CORNER CAFE');
});

it.each([
  '{{ plaec }}',
  '{{ place | shout }}',
  '{% if %}',
  '{% include "package.json" %}',
  '{% render "./package.json" %}',
  '{{ place.constructor }}',
  '{% for i in (1..3) %}x{% endfor %}',
  '{% capture s %}x{% endcapture %}',
  '{{ (1..100000000) | join }}',
  `{% assign s = place %}${'{% assign s = s | append: s %}'.repeat(40)}`,
])('refuses %s', async (template) => {
  await expect(checkTemplate(template, 'message')).rejects.toMatchObject({ field: 'message' });
});

it('shortens between characters', () => {
  expect([shortened('😀😀😀', 3), shortened('😀😀😀😀', 3)]).toEqual(['😀😀😀', '😀😀…']);
});
