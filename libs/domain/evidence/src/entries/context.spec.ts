import { BUILT_IN_PROFILES, Profile } from '@aviso/profiles';
import { sha256 } from '../log/hashes';
import { requestSent, writeAgain } from './context';

const event = {
  id: 'evt_1',
  type: 'invoice.rejected',
  tenantId: 'acme',
  environment: 'live',
  subject: 'Peña <&> "1"',
  occurredAtMs: Date.parse('2026-10-12T16:15:04.123Z'),
  data: Buffer.from('{"total": 168.00,\n"items":[{"n":"ñ*_`"}],"note":null}'),
} as const;
const attempt = { number: 2, startedAtMs: event.occurredAtMs + 5_000, signature: 'signed', bodySha256: null };

/** A context as a ledger holds it. It is written out, because the profiles that ship may change and it may not. */
const STORED = {
  url: 'https://erp.test/hook',
  profileJson: JSON.stringify({
    name: 'every-placeholder',
    envelope: {
      z: ['{{id}}', '{{type}}', '{{tenant_id}}', '{{subject}}', '{{environment}}', '{{livemode}}'],
      at: ['{{occurred_at}}', '{{occurred_at_seconds}}', '{{occurred_at_local}}', '{{occurred_at_unix}}'],
      a: { text: '{{type}} of {{subject}}', fixed: [1.5, null, true], data: '{{data}}' },
    },
    headers: {
      'Content-Type': 'application/json',
      'User-Agent': 'Aviso/0.0.1',
      Try: '{{attempt}} {{sent_at_unix}}',
    },
    signature: { scheme: 'timestamped-hex', header: 'Firma' },
    time_zone: 'America/El_Salvador',
    environment_codes: { test: '00', live: '01' },
    retry_schedule: ['2s'],
  }),
  templateJson: null,
  chat: null,
};

const TEXT = JSON.stringify(
  '*{{subject}}*: {{data.total}} {{data.items.0.n}}\n{{data.note}}{{data.missing}}',
);
const TEMPLATE = JSON.stringify({
  z: '{{data.total}}',
  a: ['{{data.items}}', '{{data.missing}}'],
  t: '{{id}}: {{data}}',
});

/**
 * Stored attempts have only the hash of their body. If one of these fails, every attempt that was written that way has
 * lost its bytes. Do not change what is expected: add a field to the context, and write the new way only where it is set.
 */
test.each([
  [
    'an envelope',
    {},
    '{"z":["evt_1","invoice.rejected","acme","Peña <&> \\"1\\"","01",true],"at":["2026-10-12T16:15:04.123Z","2026-10-12T16:15:04Z","2026-10-12T10:15:04-06:00",1791821704],"a":{"text":"invoice.rejected of Peña <&> \\"1\\"","fixed":[1.5,null,true],"data":{"total": 168.00,\n"items":[{"n":"ñ*_`"}],"note":null}}}',
  ],
  [
    'a template',
    { templateJson: TEMPLATE },
    '{"z":168.00,"a":[[{"n":"ñ*_`"}],null],"t":"evt_1: {\\"total\\": 168.00,\\n\\"items\\":[{\\"n\\":\\"ñ*_`\\"}],\\"note\\":null}"}',
  ],
  [
    "Slack's own message",
    { chat: 'slack' },
    '{"text":"*invoice.rejected* Peña &lt;&amp;&gt; \\"1\\"\\nevt_1 · 01 · 2026-10-12T16:15:04Z","parse":"none","unfurl_links":false,"unfurl_media":false}',
  ],
  [
    'a text for Slack',
    { chat: 'slack', templateJson: TEXT },
    '{"text":"*Peña &lt;&amp;&gt; \\"1\\"*: 168.00 ñ\u00ad*\u00ad\u00ad_\u00ad\u00ad`\u00ad\\n","parse":"none","unfurl_links":false,"unfurl_media":false}',
  ],
  [
    "Teams' own message",
    { chat: 'teams' },
    '{"type":"message","attachments":[{"contentType":"application/vnd.microsoft.card.adaptive","contentUrl":null,"content":{"$schema":"http://adaptivecards.io/schemas/adaptive-card.json","type":"AdaptiveCard","version":"1.2","body":[{"type":"TextBlock","text":"**invoice.rejected** Peña \\\\<\\\\&> \\"1\\"\\n\\nevt_1 · 01 · 2026-10-12T16:15:04Z","wrap":true}]}}]}',
  ],
  [
    'a text for Teams',
    { chat: 'teams', templateJson: TEXT },
    '{"type":"message","attachments":[{"contentType":"application/vnd.microsoft.card.adaptive","contentUrl":null,"content":{"$schema":"http://adaptivecards.io/schemas/adaptive-card.json","type":"AdaptiveCard","version":"1.2","body":[{"type":"TextBlock","text":"*Peña \\\\<\\\\&> \\"1\\"*: 168.00 ñ\\\\*\\\\_\\\\`\\n","wrap":true}]}}]}',
  ],
])('%s is written as it always was', (_name, options, body) => {
  const bodySha256 = sha256(Buffer.from(body));

  expect(requestSent({ ...STORED, ...options }, event, { ...attempt, bodySha256 })?.body.toString()).toBe(
    body,
  );
});

test.each([
  [
    'slack',
    '<https://erp.test/{{subject}}|Ver> {{data.xml}}',
    '4e01e41de8c105f8330c0dd5140d59c8c57cedb303af6c7be05ecf3ac4f0da2b',
  ],
  [
    'teams',
    '[Ver](https://erp.test/{{subject}}) {{data.xml}}',
    '1d59034970995d7eda2705130ffe2edab2040c0df4cfc49d2ff35d2ef9959627',
  ],
])('a link, and a value that is cut to fit, are written for %s as they always were', (chat, text, hash) => {
  const context = { ...STORED, chat, templateJson: JSON.stringify(text) };
  const long = { ...event, data: Buffer.from(JSON.stringify({ xml: '<a>ñ🧾</a>'.repeat(9_000) })) };

  expect(requestSent(context, long, { ...attempt, bodySha256: Buffer.from(hash, 'hex') })).not.toBeNull();
});

test.each(BUILT_IN_PROFILES)(
  'the JSON of the profile $name gives its requests, and names its own User-Agent',
  (definition) => {
    const profile = new Profile(definition);
    const sent = writeAgain(profile, STORED, event, attempt);
    const context = { ...STORED, profileJson: profile.json };

    expect(requestSent(context, event, { ...attempt, bodySha256: sha256(sent.body) })).toEqual(sent);
    expect(JSON.parse(profile.json).headers['User-Agent']).toBe(sent.headers['User-Agent']);
  },
);

describe('a stored attempt', () => {
  const { body } = writeAgain(new Profile(JSON.parse(STORED.profileJson)), STORED, event, attempt);
  const hashed = { ...attempt, bodySha256: sha256(body) };

  test('has the headers of the release that made it', () => {
    expect(requestSent(STORED, event, { ...hashed, sequence: 7 }).headers).toEqual({
      'Content-Type': 'application/json',
      'User-Agent': 'Aviso/0.0.1',
      Try: '2 1791821709',
      Firma: 'signed',
      'Aviso-Sequence': '7',
    });
  });

  test.each([
    ['its data was changed', STORED, { ...event, data: Buffer.from('{"total": 1.00}') }, hashed],
    ['its context was changed', { ...STORED, templateJson: '{}' }, event, hashed],
    ['its context cannot be read', { ...STORED, profileJson: '{' }, event, hashed],
    ['its context is gone', null, event, hashed],
    ['it has no hash', STORED, event, attempt],
  ])('gives no request if %s', (_name, ...given) => {
    expect(requestSent(...given)).toBeNull();
  });
});
