import { readdirSync, readFileSync } from 'node:fs';
import { LABELS } from '../../../apps/panel/src/language/refusals/labels';
import { PHRASEBOOK, SLOT } from '../../../apps/panel/src/language/refusals/phrasebook';
import { apiPhrases } from './api-phrases';

// The panel translates the API's refusals by their English words. These tests keep the two from drifting apart.

/** Text that stands beside refusals in the source, and that no user of the panel is shown as one. */
const NEVER_SHOWN = [
  'This is a test event. Your endpoint can ignore it.',
  'Other fields are ignored.',
  'Not accepted',
  'The client has gone.',
  'An HTTP/1.1 request must have a Host header.',
  'Aviso is not a proxy.',
  'HTTP/1.1 400 Bad Request',
  'Connection: close',
  '-----BEGIN <>-----',
  '-----END <>-----',
  'PRIVATE KEY',
  // These join the items of a list.
  ', and ',
  ' and ',
  ' or ',
  // These are about a schema that is being saved.
  ' <> from ',
  ' Nothing is fetched: put that document in $defs, with its $id',
  'names <>, which is not in this schema.<>',
  'is not a regular expression: <>',
  'is also the id of another part of the schema',
  'is not a JSON Schema: <>',
];

const unnamed = (text: string) => text.replace(SLOT, '<>');
const phrases = apiPhrases();
const known = [...Object.keys(PHRASEBOOK), ...NEVER_SHOWN];

test('every phrase of a refusal has its Spanish in apps/panel/src/language/refusals', () => {
  const outlines = new Set(known.map(unnamed));
  const missing = phrases.filter(({ outline }) => !outlines.has(unnamed(outline)));
  expect(missing.map(({ file, outline }) => `${file}: ${outline}`)).toEqual([]);
});

test('no phrase is listed that the API no longer says', () => {
  const outlines = new Set(phrases.map(({ outline }) => unnamed(outline)));
  expect(known.filter((english) => !outlines.has(unnamed(english)))).toEqual([]);
});

test('a refusal calls each field what the panel calls it', () => {
  const screens = readdirSync('apps/panel/src', { recursive: true, encoding: 'utf8' })
    .filter((name) => /(?<!\.spec)\.tsx?$/.test(name) && !name.startsWith('language'))
    .map((name) => readFileSync(`apps/panel/src/${name}`, 'utf8'))
    .join('\n');
  const isShown = (label: string) => new RegExp(`['"]${label}( \\(opcional\\))?['"]`).test(screens);
  // The body is the whole request, which no form labels.
  const { body, ...ofForms } = LABELS;
  expect(Object.values(ofForms).filter((label) => !isShown(label))).toEqual([]);
});
