import { readFileSync } from 'node:fs';
import { describeOffered } from './offered-description';

const whole = JSON.parse(readFileSync('openapi.json', 'utf8'));
const TRACES = { dte: /\b[dD]te|[a-z]Dte|DTE|documentos/, sudte: /sudte/i, bilteo: /bilteo/i };

test.each(['standard', 'dte', 'sudte', 'bilteo'])(
  'with only %s on offer, no other dialect is named',
  (profile) => {
    const offered = describeOffered(whole, [profile]);
    const text = JSON.stringify(offered);

    for (const [dialect, trace] of Object.entries(TRACES))
      expect([dialect, trace.test(text)]).toEqual([dialect, dialect === profile]);
    const referred = text.match(/(?<=#\/components\/schemas\/)\w+/g);
    expect(referred.filter((name) => !offered.components.schemas[name])).toEqual([]);
    expect(Object.keys(offered.paths['/v1/endpoints'])).toEqual(Object.keys(whole.paths['/v1/endpoints']));
  },
);

test('with every profile on offer, it is the description as it was generated', () => {
  expect(describeOffered(whole, ['standard', 'dte', 'sudte', 'bilteo'])).toBe(whole);
});
