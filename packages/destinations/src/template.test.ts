import { expect, it } from 'vitest';
import { checkTemplate, EXAMPLE_FACTS, renderMessage, shortened } from './template.ts';

it("gives the time and date in the place's zone", async () => {
  const facts = { ...EXAMPLE_FACTS, timeZone: 'Pacific/Honolulu' };
  expect(await renderMessage('user', '{{ date }} {{ time }}', facts)).toBe('3 March 2026 23:30');
});

it('takes a name for text, on one line', async () => {
  const facts = { ...EXAMPLE_FACTS, place: '{{ name }}\n<b>\u2028x' };
  expect(await renderMessage('user', '{{ place }}\n{{ visits }}', facts)).toBe('{{ name }} <b> x\n3');
});

it('takes conditions', async () => {
  const template = '{% if visits == 1 %}First time{% else %}Back{% endif %} at {{ place | upcase }}';
  expect(await renderMessage('user', template, EXAMPLE_FACTS)).toBe('Back at CORNER CAFE');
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
  await expect(checkTemplate('user', template, 'message')).rejects.toMatchObject({ field: 'message' });
});

it('shortens between characters', () => {
  expect([shortened('😀😀😀', 3), shortened('😀😀😀😀', 3)]).toEqual(['😀😀😀', '😀😀…']);
});

const doubling = (step, times) => `{%assign a=(1..2)%}${`{%assign a=a|${step}:a%}`.repeat(times)}`;

it.each([
  ['comparing a list that holds itself', `${doubling('push', 40)}{%if a==a%}y{%endif%}`],
  ['matching one', `${doubling('unshift', 40)}{%case a%}{%when a%}y{%endcase%}`],
  ['printing one', `${doubling('push', 40)}{{a}}`],
  ['printing a list again and again', `{%assign a=(1..700)%}${'{{a}}'.repeat(300)}`],
  ['an expression for each item', `{{(1..500)|where_exp:'i','${'1==1 and '.repeat(150)}1'}}`],
  ['an expression that runs itself', `{%assign e="(1..2)|where_exp:'i',e"%}{{(1..2)|where_exp:'i',e}}`],
  ['padding', `{{0|date:'%999999999d'}}`],
])('refuses the cost of %s', async (_, template) => {
  await expect(checkTemplate('user', template, 'message')).rejects.toThrow(/too costly|limit exceeded/);
});

it('takes a template that is full of ordinary work', async () => {
  const line = `{% assign w = 'Hi,Hello,Hey' | split: ',' %}{{ w | last }} {{ place | upcase | truncate: 9 }} `;
  expect(await renderMessage('user', line.repeat(20), EXAMPLE_FACTS)).toBe('Hey CORNER... '.repeat(20).trim());
});
