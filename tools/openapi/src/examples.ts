import { OPTION_LIST } from '@aviso/endpoints';

const TIME = '2026-10-12T16:15:04.000Z';
const URL = 'https://erp.example.com/webhooks';
const SECRET = 'whsec_ZXhhbXBsZXNlY3JldGV4YW1wbGVzZWNyZXRleGFtcGxl';
const [EVENT_ID, ENDPOINT_ID, DELIVERY_ID] = ['evt', 'ep', 'dlv'].map(
  (prefix) => `${prefix}_01a1b2c3d4e57f00a1b2c3d4e5f60718`,
);
const REALM = { tenant_id: 'demo', environment: 'test' };
const FACT = { type: 'invoice.issued', subject: 'inv_57', data: { id: 'inv_57', total: '168.00' } };

const SUBSCRIBING = { url: URL, events: ['invoice.*'] };
const { events, description, ...OTHER_OPTIONS } = Object.fromEntries(
  OPTION_LIST.map((option) => [option.name, option.default]),
);
const ENDPOINT = {
  id: ENDPOINT_ID,
  ...SUBSCRIBING,
  description: 'The ERP',
  profile: 'standard',
  environment: 'test',
  status: 'enabled',
  disabled_reason: null,
  created_at: TIME,
  ...OTHER_OPTIONS,
  public_key: null,
  trusted_authorities: [],
  version: 1,
  overlap_ends_at: null,
};
const UNCHANGED = { outcome: 'unchanged', changed: [], kept: [], warnings: [], errors: [] };
const DTE_WEBHOOK = { id: ENDPOINT_ID, url: URL, eventos: ['documento.sellado'] };
const DELIVERY = {
  id: DELIVERY_ID,
  event_id: EVENT_ID,
  endpoint_id: ENDPOINT_ID,
  type: FACT.type,
  subject: FACT.subject,
  origin_tenant_id: null,
  status: 'delivered',
  reason: null,
  attempt_count: 1,
  next_attempt_at: null,
  delivered_at: TIME,
  created_at: TIME,
};
const ATTEMPT = {
  number: 1,
  started_at: TIME,
  duration_ms: 84,
  succeeded: true,
  status_code: 200,
  error: null,
  response_excerpt: 'OK',
  url: 'https://erp.example.com/webhooks',
  remote_address: '203.0.113.10',
  body_sha256: '5f1d7a0c9b3e48d2a6c4f08e7b915d3c2e6a8f40b7d19c53e0a2f6b48c7d9e13',
  response_headers: { 'x-request-id': 'req_8Kd2' },
};
const RECOVERY = {
  id: 'rec_01a1b2c3d4e57f00a1b2c3d4e5f60718',
  endpoint_id: ENDPOINT_ID,
  since: '2026-10-12T06:00:00.000Z',
  until: TIME,
  status: 'running',
  reason: null,
  total: 1200,
  scanned: 300,
  queued: 42,
  delivered: 36,
  pending: 5,
  failed: 1,
  created_at: TIME,
  finished_at: null,
};
const KEY = {
  id: 'key_01a1b2c3d4e57f00a1b2c3d4e5f60718',
  name: 'ERP',
  role: null,
  ...REALM,
  scopes: ['webhooks:read'],
  created_at: TIME,
  expires_at: null,
};
const TENANT = {
  name: 'Demo, S.A. de C.V.',
  default_profile: 'standard',
  contacts: ['sistemas@demo.example'],
  locale: 'es-SV',
  time_zone: 'America/El_Salvador',
  retention_days: 30,
  archive_years: 10,
  legal_hold: false,
  partner_id: null,
};
const EVENT_TYPE = {
  description: 'An invoice was paid.',
  description_es: 'Se pagó una factura.',
  schema: { type: 'object', required: ['id'] },
  sample: { id: 'inv_57' },
  binding: false,
};
const EVENT_TYPE_VIEW = { type: 'invoice.paid', catalogue: null, ...EVENT_TYPE };
const FEED_EVENT = {
  id: EVENT_ID,
  ...REALM,
  ...FACT,
  occurred_at: TIME,
  accepted_at: TIME,
  idempotency_key: null,
  origin_tenant_id: null,
  origin_event_id: null,
};
const SUBJECT = { id: EVENT_ID, ...FACT, origin_tenant_id: null, occurred_at: TIME };
const FIGURES = {
  pending: 1,
  delivered: 99,
  failed: 1,
  success_rate: 0.99,
  attempts: 112,
  failed_attempts: 13,
  mean_latency_ms: 84,
  max_latency_ms: 910,
};
const SERIES = [{ start: '2026-10-12T16:00:00.000Z', ...FIGURES }];

const REDRIVEN = {
  id: 'evt_inv_57_issued',
  tenant_id: 'demo',
  environment: 'test',
  type: 'invoice.issued',
  deliveries: 1,
  was_stored: false,
  redriven_at: TIME,
};

const REJECTED = {
  id: '0-12',
  fingerprint: 'n4bQgYhMfWWaL-qgxVrQFaO_TxsrC4Is0V1sFbDwCgg',
  rejected_at: TIME,
  reason: 'invalid_input: data is required',
  source: 'events/5/1041',
  source_name: null,
  is_row: false,
  tenant_id: 'demo',
  environment: null,
  type: null,
  event: null,
  key: 'inv_57',
  headers: { tenant: 'demo' },
  size: 20,
  value: '{"tenant_id":"demo"}',
  value_base64: null,
  not_utf8: [],
};

const SOURCE_PROBLEM = {
  code: 'missing_topic',
  message: 'The topic outbox.event.invoice does not exist.',
  remedy: "Make the topic, or correct its name in the sources' file.",
};
const SOURCE_REJECTIONS = { count: 2, is_exact: true, last_at: TIME };
const SOURCE = {
  name: 'outbox.event.invoice',
  kind: 'topic',
  status: 'current',
  waiting: 0,
  waiting_since: null,
  problem: null,
  inspected_at: TIME,
  rejected: SOURCE_REJECTIONS,
};

const pageOf = (item: object): object => ({ data: [item], next_cursor: null });

/** An example for each schema, under the schema's name. A test checks that each fits its schema. */
const EXAMPLES: Record<string, object> = {
  PublishEvent: { ...REALM, ...FACT },
  PublishBatch: { events: [{ ...REALM, ...FACT }] },
  AcceptedEvent: { id: EVENT_ID },
  AcceptedBatch: { data: [{ id: EVENT_ID }] },

  RejectedRecord: REJECTED,
  RejectedRecordPage: { ...pageOf(REJECTED), searched_to: null },
  RecordCorrection: { headers: { ce_environment: 'live' } },
  RedrivenEvent: REDRIVEN,

  SourceProblem: SOURCE_PROBLEM,
  SourceRejections: SOURCE_REJECTIONS,
  SourceView: SOURCE,
  SourceList: { data: [SOURCE] },

  CreateEndpoint: SUBSCRIBING,
  CreateSudteEndpoint: { url: URL, events: ['document.*'] },
  CreateBilteoEndpoint: SUBSCRIBING,
  CreateDteWebhook: { url: URL, eventos: DTE_WEBHOOK.eventos },
  EditEndpoint: { status: 'disabled' },
  EditBilteoEndpoint: { description: 'The ERP' },
  RollSecret: { overlap_seconds: 3600 },
  RollBilteoSecret: {},
  SendTest: {},
  EndpointView: ENDPOINT,
  SavedEndpoint: ENDPOINT,
  CreatedEndpoint: { ...ENDPOINT, secret: SECRET },
  EndpointPage: pageOf(ENDPOINT),
  DteWebhook: DTE_WEBHOOK,
  CreatedDteWebhook: { ...DTE_WEBHOOK, secreto: SECRET },
  SecretView: { secret: SECRET },
  PreviewBody: {
    template: { event: '{{type}}', amount: '{{data.total}}' },
    type: 'invoice.issued',
    data: { total: '168.00' },
  },
  BodyPreview: {
    body: '{"event":"invoice.issued","amount":"168.00"}',
    type: 'invoice.issued',
    profile: 'standard',
  },
  TestEventView: { id: EVENT_ID },
  ChangePage: pageOf({
    version: 2,
    type: 'disabled',
    actor: 'system',
    occurred_at: TIME,
    data: { reason: 'gone' },
  }),

  CreateKey: { name: KEY.name, ...REALM, scopes: KEY.scopes },
  KeyView: KEY,
  CreatedKey: { ...KEY, key: 'sk_test_example' },
  KeyPage: pageOf(KEY),
  PutTenant: TENANT,
  ImportRows: {
    tenants: [{ tenant_id: REALM.tenant_id, name: 'Demo, S.A. de C.V.' }],
    keys: [{ ...REALM, key: 'their-old-key' }],
    endpoints: [
      { ...REALM, id: 'wh_17', ...SUBSCRIBING, secret: SECRET, created_at: '2024-03-31T10:15:00Z' },
    ],
  },
  ImportResults: {
    tenants: [{ ...UNCHANGED, outcome: 'updated', changed: ['name'] }],
    keys: [UNCHANGED],
    endpoints: [{ ...UNCHANGED, outcome: 'created' }],
  },
  PatchTenant: { legal_hold: false },
  TenantView: { id: 'demo', ...TENANT },
  TenantPage: pageOf({ id: 'demo', ...TENANT }),
  SessionPage: pageOf({
    id: KEY.id,
    person_id: 'oidc:248289761001',
    name: 'support@example.com',
    role: 'support',
    created_at: TIME,
    expires_at: TIME,
  }),
  CreatePanelLink: {
    expires_in_seconds: 900,
    user: 'ana@example.com',
    locale: 'es-SV',
    return_url: 'https://app.example.com/settings',
  },
  PanelLinkPage: pageOf({
    id: KEY.id,
    made_by: 'admin',
    user: 'ana@example.com',
    scopes: KEY.scopes,
    created_at: TIME,
    expires_at: TIME,
  }),
  PanelLinkView: { id: KEY.id, url: 'https://webhooks.example.com/panel#token=pl_example', expires_at: TIME },
  CallerView: {
    kind: 'tenant',
    id: KEY.id,
    name: KEY.name,
    role: null,
    ...REALM,
    tenant_name: TENANT.name,
    scopes: KEY.scopes,
    permissions: ['tenant', ...KEY.scopes],
    expires_at: null,
    locale: null,
    return_url: null,
  },
  ProfileList: {
    data: [
      {
        name: 'standard',
        retry_schedule: ['5s', '5m'],
        reveals_secret: true,
        allows_overlap: true,
        allows_ed25519: true,
      },
    ],
  },
  DestinationTypeList: { data: ['webhook', 'kafka'] },
  PutEventType: EVENT_TYPE,
  EventTypeView: EVENT_TYPE_VIEW,
  EventTypePage: pageOf(EVENT_TYPE_VIEW),

  DeliveryPage: pageOf(DELIVERY),
  DeliveryDetail: { ...DELIVERY, attempts: [ATTEMPT], data: FACT.data },
  SentRequest: {
    headers: { 'webhook-id': EVENT_ID },
    body: JSON.stringify({ id: EVENT_ID, type: FACT.type, timestamp: TIME, data: FACT.data }),
    exact: true,
  },
  TimelinePage: pageOf({
    id: EVENT_ID,
    type: FACT.type,
    subject: FACT.subject,
    origin_tenant_id: null,
    occurred_at: TIME,
    accepted_at: TIME,
    deliver: true,
    deliveries: [],
    unsent: [{ endpoint_id: ENDPOINT_ID, reason: 'endpoint_disabled' }],
  }),
  ReceiptPage: {
    ...pageOf({
      entry: btoa(JSON.stringify({ version: 1, delivery_id: DELIVERY_ID, event_id: EVENT_ID, ...ATTEMPT })),
      body: btoa(JSON.stringify({ id: EVENT_ID, type: FACT.type, timestamp: TIME, data: FACT.data })),
      index: 0,
      proof: ['ypeBEsobvcr6wjGzmiPcTaeG7/gUfE5yuYB3ha/uSLs='],
      checkpoint:
        'aviso/5d41c7e09b3a6f28/demo/test/9b3a6f285d41c7e0\n2\nPiPoFgA5WUoziU9lZOGxNIu9egCI1CxKy3PurtWcAJ0=\n\n— aviso/5d41c7e09b3a6f28 QdBnyTuxLto8KY213iVZf1TZJPLhfniiatiVPtghjuaC8Lu+kCHi8wCdFSyRG/HyXsaDqQJxQWZ2evvY5b0PsBJOy4o=\n',
    }),
    unsealed: 0,
    altered: [],
  },
  MatchList: { data: [{ kind: 'event', id: EVENT_ID, ...REALM }] },
  MilestonePage: pageOf({ id: EVENT_ID, type: FACT.type, occurred_at: TIME, deliver: true }),
  FailingEndpointPage: pageOf({
    endpoint_id: ENDPOINT_ID,
    ...REALM,
    url: URL,
    status: 'enabled',
    failing_since: TIME,
    last_failed_at: TIME,
    failed_attempts: 1,
    endpoint_name: 'ERP',
    tenant_name: 'Óptica Ibáñez',
    last_failure: { delivery_id: DELIVERY_ID, status_code: 503, error: null },
  }),
  ResendView: { id: DELIVERY_ID, event_id: EVENT_ID, status: 'pending' },
  MissedList: { data: [{ endpoint_id: ENDPOINT_ID, failed: 3, unsent: 39, since: TIME, complete: true }] },
  VerifierKeyList: {
    data: [{ verifier_key: 'aviso/5d41c7e09b3a6f28+41d067c9+AVIOoUqg/RIkfjstTWkytOglYliXi4sJwnKS//bUe2bT' }],
  },
  ConsistencyProof: {
    proof: ['PiPoFgA5WUoziU9lZOGxNIu9egCI1CxKy3PurtWcAJ0=', 'Ln0sA6lQeuJl7PW1NWiFpTOTogKdJBOUmXJloaJa78Y='],
  },
  CreateRecovery: { endpoint_id: ENDPOINT_ID, since: '2026-10-12T00:00:00-06:00' },
  RecoveryView: RECOVERY,
  RecoveryPage: pageOf(RECOVERY),
  AuditPage: {
    ...pageOf({
      id: 'aud_01a1b2c3d4e57f00a1b2c3d4e5f60718',
      occurred_at: TIME,
      actor: 'Support desk',
      actor_id: 'key_01a1b2c3d4e57f00a1b2c3d4e5f60718',
      actor_kind: 'staff',
      actor_role: 'support',
      made_by: null,
      action: 'delivery.resent',
      ...REALM,
      target: DELIVERY_ID,
      details: { event_id: EVENT_ID, endpoint_id: ENDPOINT_ID },
    }),
    complete_until: TIME,
  },
  FeedEvent: FEED_EVENT,
  FeedPage: { data: [FEED_EVENT], next_cursor: 'MTo1Nw', has_more: false },
  SubjectView: SUBJECT,
  SubjectsPage: pageOf(SUBJECT),
  StatsView: {
    since: '2026-10-12T16:00:00.000Z',
    until: '2026-10-12T17:00:00.000Z',
    interval: 'hour',
    totals: FIGURES,
    series: SERIES,
    data: [
      {
        endpoint_id: ENDPOINT_ID,
        failing_since: null,
        last_failure: null,
        recent_statuses: [],
        untried: false,
        ...FIGURES,
        series: SERIES,
      },
    ],
  },
};

export function exampleOf(schemaName: string): object {
  const example = EXAMPLES[schemaName];
  if (!example) throw new Error(`The schema "${schemaName}" has no example.`);
  return example;
}
