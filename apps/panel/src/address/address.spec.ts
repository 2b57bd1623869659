import { addressOf, parseAddress } from './address';

test.each(['acme', '.', '..', 'aviso:operations', 'deliveries'])(
  'the tenant %s survives a URL',
  (tenantId) => {
    const realm = { tenantId, environment: 'test' } as const;
    const { pathname } = new URL(addressOf(realm, '/deliveries/dlv_1'), 'http://127.0.0.1');
    expect(parseAddress(pathname)).toEqual({ realm, page: '/deliveries/dlv_1' });
  },
);

test('an address that a mail program has escaped names the same realm', () => {
  expect(parseAddress('/panel/%40aviso%3Aoperations/live')).toEqual({
    realm: { tenantId: 'aviso:operations', environment: 'live' },
    page: '',
  });
});

test.each(['', '/deliveries/dlv_1', '/@acme/testing', '/@a%zz/live'])('/panel%s names no realm', (page) => {
  expect(parseAddress(`/panel${page}`)).toEqual({ realm: undefined, page });
});
