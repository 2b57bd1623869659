import { homedir } from 'node:os';
import { readLocalSettings, readSettings, SettingsError } from './index';

const REQUIRED = {
  AVISO_DATABASE_URL: 'postgres://aviso:hunter2@127.0.0.1/aviso',
  AVISO_KAFKA_BROKERS: '127.0.0.1:9092',
  AVISO_ADMIN_KEY: 'an-admin-key-for-tests',
  AVISO_ENCRYPTION_KEY: Buffer.alloc(32, 7).toString('base64'),
};

function problemsOf(env) {
  try {
    readSettings(env);
    return [];
  } catch (error) {
    if (error instanceof SettingsError) return error.problems;
    throw error;
  }
}

it('is strict by default, and takes an empty variable as absent', () => {
  expect(readSettings({ ...REQUIRED, AVISO_HTTP_PORT: '', AVISO_ALLOW_HTTP: ' ' })).toMatchObject({
    host: '127.0.0.1',
    httpPort: 8080,
    encryptionKeys: [Buffer.alloc(32, 7)],
    outbound: { allowHttp: false, allowNetworks: [], dnsServers: [] },
    destinationTypes: ['webhook'],
    sweepIntervalMs: 10_000,
  });
});

it('reads values as people type them', () => {
  const settings = readSettings({
    ...REQUIRED,
    AVISO_HTTP_PORT: '0\n',
    AVISO_KAFKA_BROKERS: 'PLAINTEXT://Kafka-1:9092, kafka-2:9092,',
    AVISO_KAFKA_SESSION_TIMEOUT: ' 2M ',
    AVISO_ALLOW_HTTP: 'Test',
    AVISO_ALLOW_NETWORKS: '10.0.0.0/8 , 192.168.1.7 FD00::/8,::1',
    AVISO_DNS_SERVERS: '127.0.0.1:5353, ::1, [::1]:53',
    AVISO_DESTINATION_TYPES: 'SQS, kafka,sqs',
    AVISO_SWEEP_INTERVAL: 'OFF',
  });
  expect(settings).toMatchObject({
    httpPort: 0,
    kafka: { brokers: ['kafka-1:9092', 'kafka-2:9092'], sessionTimeoutMs: 120_000 },
    outbound: {
      allowHttp: 'test',
      allowNetworks: ['10.0.0.0/8', '192.168.1.7/32', 'fd00::/8', '::1/128'],
      dnsServers: ['127.0.0.1:5353', '::1', '[::1]:53'],
    },
    destinationTypes: ['webhook', 'kafka', 'sqs'],
    sweepIntervalMs: 0,
  });
});

it('names every missing variable at once', () => {
  const named = problemsOf({}).map((problem) => problem.split(' ')[0]);
  expect(named.sort()).toEqual(Object.keys(REQUIRED).sort());
});

it.each([
  ['AVISO_HOST', '127.0.0.1:8080'],
  ['AVISO_HTTP_PORT', '65536'],
  ['AVISO_KAFKA_BROKERS', 'kafka'],
  ['AVISO_KAFKA_PARTITIONS', '1.5'],
  ['AVISO_TOPIC_PREFIX', 'my prefix'],
  ['AVISO_DESTINATION_TYPES', 'rabbitmq'],
  ['AVISO_ALLOW_HTTP', 'live'],
  ['AVISO_ALLOW_NETWORKS', '10.0.0.0/33'],
  ['AVISO_ALLOW_NETWORKS', '10.0.0.0/'],
  ['AVISO_DNS_SERVERS', 'resolver.test:53'],
  ['AVISO_SWEEP_INTERVAL', '10'],
  ['AVISO_FAILING_WINDOW', '1.5d'],
])('refuses %s=%s and quotes it', (name, value) => {
  expect(problemsOf({ ...REQUIRED, [name]: value })).toEqual([
    expect.stringMatching(`^${name} must .*"${value}"`),
  ]);
});

it.each(['AVISO_DATABASE_URL', 'AVISO_ADMIN_KEY', 'AVISO_ENCRYPTION_KEY'])(
  'never quotes a bad %s',
  (name) => {
    const [problem] = problemsOf({ ...REQUIRED, [name]: 'hunter2' });
    expect(problem).toContain(name);
    expect(problem).not.toContain('hunter2');
  },
);

it('expands a home folder that the shell left alone', () => {
  expect(readLocalSettings({ AVISO_DATA_DIR: '~/my data' }).dataDir).toBe(`${homedir()}/my data`);
});

describe('staff sign-in and introspection', () => {
  const SIGN_IN = {
    ...REQUIRED,
    AVISO_STAFF_OIDC_ISSUER: 'https://login.test/realms/staff/.well-known/openid-configuration',
    AVISO_STAFF_OIDC_CLIENT_ID: 'aviso',
    AVISO_STAFF_OIDC_CLIENT_SECRET: 'hunter2',
    AVISO_STAFF_OIDC_ROLE_CLAIM: 'groups',
  };

  it('are read as people type them', () => {
    const { staffSignIn, introspection } = readSettings({
      ...SIGN_IN,
      AVISO_STAFF_OIDC_ROLES: 'Mesa de ayuda = Support, cn=ops=admin,',
      AVISO_STAFF_OIDC_SCOPES: 'email, groups',
      AVISO_INTROSPECTION_URL: 'http://keys.test/introspect',
      AVISO_INTROSPECTION_TOKEN: 'Bearer hunter2',
    });
    expect(staffSignIn).toMatchObject({
      issuer: 'https://login.test/realms/staff',
      scope: 'openid email groups',
      grants: [
        { value: 'Mesa de ayuda', role: 'support' },
        { value: 'cn=ops', role: 'admin' },
      ],
    });
    expect(introspection).toMatchObject({ authorization: 'Bearer hunter2', tenantClaim: 'tenant_id' });
  });

  it.each([
    ['AVISO_STAFF_OIDC_ISSUER', 'http://login.test'],
    ['AVISO_STAFF_OIDC_ROLE_CLAIM', ''],
    ['AVISO_STAFF_OIDC_ROLES', 'desk=support,ops=root'],
    ['AVISO_INTROSPECTION_URL', 'https://aviso:hunter2@keys.test/'],
  ])('refuse %s=%s, and quote no secret', (name, value) => {
    const problems = problemsOf({ ...SIGN_IN, [name]: value });
    expect(problems).toEqual([expect.stringContaining(name)]);
    expect(problems.join()).not.toContain('hunter2');
  });
});

describe('the profiles on offer', () => {
  const read = (env) => readSettings({ ...REQUIRED, ...env }, () => ['standard', 'dte', 'sudte', 'bilteo']);

  it('give the default profile and the catalogues, unless those are set', () => {
    expect(read({})).toMatchObject({ offeredProfiles: undefined, catalogues: ['dte', 'sudte', 'bilteo'] });
    expect(read({ AVISO_OFFERED_PROFILES: 'SUDTE, dte' })).toMatchObject({
      offeredProfiles: ['sudte', 'dte'],
      defaultProfile: 'sudte',
      catalogues: ['dte', 'sudte'],
    });
    expect(read({ AVISO_OFFERED_PROFILES: 'dte standard', AVISO_CATALOGUES: 'bilteo' })).toMatchObject({
      defaultProfile: 'standard',
      catalogues: ['bilteo'],
    });
  });

  it('must exist, and hold the default', () => {
    expect(() => read({ AVISO_OFFERED_PROFILES: 'dte,dtee' })).toThrow('not "dtee"');
    expect(() => read({ AVISO_OFFERED_PROFILES: 'dte', AVISO_DEFAULT_PROFILE: 'standard' })).toThrow(
      'does not list',
    );
  });
});

describe("the panel's frame ancestors", () => {
  it('are origins, as people copy them from a browser or a policy', () => {
    const typed = `HTTPS://App.Example.com:443/, https://*.example.org http://localhost:3000 'self' https://españa.example`;
    expect(readSettings({ ...REQUIRED, AVISO_PANEL_FRAME_ANCESTORS: typed }).panel.frameAncestors).toEqual([
      'https://app.example.com',
      'https://*.example.org',
      'http://localhost:3000',
      `'self'`,
      'https://xn--espaa-rta.example',
    ]);
  });

  it.each([
    '*',
    'https:',
    'https://*',
    'https://*.com',
    'example.com',
    'https://example.com/app',
    'https://example.com;sandbox',
  ])('cannot be %s', (text) => {
    expect(problemsOf({ ...REQUIRED, AVISO_PANEL_FRAME_ANCESTORS: text })).toEqual([
      expect.stringContaining('must be origins'),
    ]);
  });
});
