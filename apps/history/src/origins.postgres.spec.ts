import { expectInvalid, expectProblem } from '@aviso/harness/problems';
import { documentKey } from '@aviso/ledger-core';
import { DELIVERED, FAILED } from '@aviso/ledger-history/test';
import { bodyOf } from '@aviso/testbed';
import { useHistory } from '../test/use-history';

const { ledger, newRealm } = useHistory();
const SUBJECT = 'F-1';
let partner, api, endpoint, ana, beto;

const originsAt = async (path) => bodyOf(await api.get(path)).data.map((item) => item.origin_tenant_id);

/** Two taxpayers use the same subject and the same event id. */
beforeEach(async () => {
  ({ realm: partner, api } = newRealm());
  [ana, beto] = ['ana', 'beto'].map((name) => `${name}.${partner.tenantId}`);
  endpoint = await partner.addEndpoint();
  for (const from of [ana, beto])
    await partner.publishFrom(from, { id: 'e1', subject: SUBJECT, data: { of: from }, to: [endpoint] });
});

test.each(['/v1/deliveries', '/v1/timeline', '/v1/subjects'])(
  '%s gives a subject of every origin, or of the one that is named',
  async (route) => {
    await partner.publish({ subject: SUBJECT, to: [endpoint] }, { subject: `${SUBJECT}0`, to: [endpoint] });
    const path = `${route}?subject=${SUBJECT}`;

    expect((await originsAt(path)).sort()).toEqual([ana, beto, null]);
    expect(await originsAt(`${path}&origin_tenant_id=${beto}`)).toEqual([beto]);
    expect(await originsAt(`${path}&origin_tenant_id=${partner.tenantId}`)).toEqual([null]);
    expect(await originsAt(`${path}&origin_tenant_id=stranger`)).toEqual([]);
    expectInvalid(await api.get(`${path}&origin_tenant_id=a%20b`), 'origin_tenant_id');
  },
);

test.each(['/v1/deliveries?', '/v1/subjects?', '/v1/deliveries?event_id=e1&', '/v1/timeline?event_id=e1&'])(
  "%s finds one taxpayer's copy by its origin",
  async (path) => expect(await originsAt(`${path}origin_tenant_id=${ana}`)).toEqual([ana]),
);

test('a subject alone names the own document, or else the only one, and never one of two', async () => {
  await partner.publishFrom(beto, { subject: 'F-2', data: { of: beto } });
  expect(bodyOf(await api.get('/v1/subjects/F-2'))).toMatchObject({ subject: 'F-2', origin_tenant_id: beto });

  for (const path of [
    `/v1/subjects/${SUBJECT}`,
    `/v1/subjects/${SUBJECT}/events`,
    `/v1/documents/${SUBJECT}`,
  ]) {
    expect(bodyOf(await api.get(path), 409).code).toBe('ambiguous_subject');
    expectProblem(await api.get(`${path}?origin_tenant_id=${partner.tenantId}`), 404);
  }
  expect(bodyOf(await api.get(`/v1/documents/${SUBJECT}?origin_tenant_id=${ana}&_=1`))).toEqual({ of: ana });
  expect(bodyOf(await api.get(`/v1/subjects/${SUBJECT}/events?origin_tenant_id=${ana}`)).data).toHaveLength(
    1,
  );

  await partner.publish({ subject: SUBJECT, data: { of: 'partner' } });
  expect(bodyOf(await api.get(`/v1/documents/${SUBJECT}`))).toEqual({ of: 'partner' });
});

test("a subject that is spelt as a copy's key is a document of its own", async () => {
  const subject = documentKey({ subject: SUBJECT, originTenantId: ana });
  await partner.publish({ subject, data: { of: 'partner' } });

  expect(bodyOf(await api.get(`/v1/documents/${SUBJECT}?origin_tenant_id=${ana}`))).toEqual({ of: ana });
  expect(await originsAt(`/v1/subjects?subject=${SUBJECT}`)).toEqual([ana, beto]);
  expect(bodyOf(await api.get(`/v1/subjects?${new URLSearchParams({ subject })}`)).data).toMatchObject([
    { subject, origin_tenant_id: null, data: { of: 'partner' } },
  ]);
});

test('pages of documents part between two origins of one subject', async () => {
  const first = bodyOf(await api.get('/v1/subjects?limit=1'));

  expect(first.data).toMatchObject([{ subject: SUBJECT, origin_tenant_id: ana }]);
  expect(await originsAt(`/v1/subjects?limit=1&cursor=${first.next_cursor}`)).toEqual([beto]);
  expect(bodyOf(await api.get('/api/v1/dte/documentos'))).toEqual([{ of: ana }, { of: beto }]);
});

test("the feed, the search and an attempt's request know a copy", async () => {
  await partner.attempt(endpoint, DELIVERED);
  const [delivery] = await partner.deliveries({ originTenantId: ana });

  expect(bodyOf(await api.get('/v1/feed')).data).toMatchObject([
    { id: delivery.event_id, tenant_id: partner.tenantId, origin_tenant_id: ana, origin_event_id: 'e1' },
    { subject: SUBJECT, origin_tenant_id: beto, origin_event_id: 'e1' },
  ]);
  expect(bodyOf(await api.get(`/v1/search?q=${SUBJECT}`)).data).toMatchObject([
    { kind: 'subject', id: SUBJECT },
  ]);
  expect(bodyOf(await api.get(`/v1/deliveries/${delivery.id}/attempts/1/request`))).toMatchObject({
    headers: { 'Aviso-Origin-Tenant': ana },
    exact: true,
  });
});

test("a copy's dead letter names its origin", async () => {
  await partner.publish({ to: [endpoint] });

  await partner.attempt(endpoint, FAILED);

  const sql = `SELECT value::json FROM ledger.outbox WHERE topic = 'deliveries.dlt' AND key = $1`;
  const letters = await ledger.database.orm.query(sql, [endpoint.id]);
  expect(letters.map(({ value }) => value.origin_tenant_id).sort()).toEqual([ana, beto, undefined]);
});
