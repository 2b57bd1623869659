const KIB = 1024;

export const LIMITS = {
  dataBytes: 512 * KIB,
  dataDepth: 64,
  batchEvents: 500,
  /** Of tenants, keys and endpoints together, in one request. */
  importRows: 1000,
  requestBytes: 5 * KIB * KIB,
  endpointsPerRealm: 100,
  patternsPerEndpoint: 100,
  eventTypes: 1000,
  schemaBytes: KIB * KIB,
  /** A larger schema is left out of lists, and is compiled on threads that no smaller one waits for. */
  smallSchemaBytes: 64 * KIB,
  /** The heap of the thread that checks events against larger schemas. */
  schemaHeapMb: 192,
  sampleBytes: 64 * KIB,
  /** How long checking one event against its binding schema may take. */
  schemaCheckMs: 1000,
  urlLength: 2048,
  /** Of a certificate's chain, of its key, and of an endpoint's trusted authorities. */
  pemLength: 32 * KIB,
  successStatuses: 20,
  descriptionLength: 500,
  subjectLength: 255,
  estadoLength: 255,
  idempotencyKeyLength: 255,
  recoveriesPerEndpoint: 5,
  /** How many exports one history process serves at once. */
  exportsPerTenant: 4,
  exportsPerProcess: 100,
  retryWaits: 30,
  longestWaitMs: 24 * 60 * 60 * 1000,
  timeoutSeconds: 60,
  endpointConcurrency: 1000,
  endpointRate: 10_000,
  responseExcerptBytes: 4 * KIB,
  requestsPerSecond: 50,
  requestBurst: 200,
  faultsInRefusal: 20,
  pageSize: 250,
  /** A page of payloads ends early once it holds this much. */
  pageBytes: 8 * KIB * KIB,
} as const;
