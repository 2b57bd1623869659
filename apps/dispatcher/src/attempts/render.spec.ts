import { BUILT_IN_PROFILES, Profiles } from '@aviso/profiles';
import { renderMessage } from './render';

const profile = new Profiles(BUILT_IN_PROFILES).find('dte');
const ENDPOINT = { sealed_secret: 'secret', url_without_query: 'https://erp.test/hook' };
const delivery = {
  eventId: 'evt_1',
  type: 'a.b',
  environment: 'live',
  occurredAtMs: 0,
  readData: () => Buffer.from('{}'),
};

it("sends an endpoint's custom headers, except one that Aviso sets itself in any letter case", () => {
  const endpoint = {
    ...ENDPOINT,
    sealed_headers: JSON.stringify({ 'X-Key': 'k', 'x-firma': 'forged' }),
  };

  const { headers, signature } = renderMessage(
    { delivery, endpoint, profile, sentAtMs: 0 },
    { open: (text) => text },
  );

  expect(headers).toMatchObject({ 'X-Key': 'k', 'X-Firma': signature });
  expect(headers).not.toHaveProperty('x-firma');
});

it("adds a custom Content-Type's charset to the profile's media type", () => {
  const endpoint = {
    ...ENDPOINT,
    sealed_headers: JSON.stringify({ 'content-type': 'application/json;charset = UTF-8' }),
  };

  const { headers } = renderMessage({ delivery, endpoint, profile, sentAtMs: 0 }, { open: (text) => text });

  expect(headers['Content-Type']).toBe('application/json; charset=UTF-8');
  expect(headers).not.toHaveProperty('content-type');
});

it.each([
  ['ana', { 'Aviso-Origin-Tenant': 'ana' }, 'ana/F-1'],
  [null, {}, 'F-1'],
])(
  'names the origin %s, whatever a custom header from an earlier release says',
  (originTenantId, named, key) => {
    const endpoint = {
      ...ENDPOINT,
      sealed_headers: JSON.stringify({ 'aviso-origin-tenant': 'beto' }),
    };

    const message = renderMessage(
      { delivery: { ...delivery, subject: 'F-1', originTenantId }, endpoint, profile, sentAtMs: 0 },
      { open: (text) => text },
    );

    expect(Object.entries(message.headers).filter(([name]) => /origin/i.test(name))).toEqual(
      Object.entries(named),
    );
    expect(message.key).toBe(key);
  },
);
