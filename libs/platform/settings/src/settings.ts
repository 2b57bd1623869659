import type { OptionalCatalogue } from '@aviso/catalogue/names';
import { DESTINATION_TYPES, type DestinationType } from '@aviso/contracts';
import { archiveLocationOf, type StoreLocation } from './archive-settings';
import { type EncryptionKeys, encryptionKeysOf } from './encryption-keys';
import { readDatabaseUrl } from './database-url';
import * as format from './formats';
import { type IntrospectionSettings, readIntrospectionSettings } from './introspection-settings';
import { type KafkaSettings, readKafkaSettings } from './kafka-settings';
import { type MailSettings, readMailSettings } from './mail-settings';
import { type OAuthSettings, readOAuthSettings } from './oauth-settings';
import { type OutboundSettings, readOutboundSettings } from './outbound-settings';
import { type PanelSettings, readPanelSettings } from './panel-settings';
import { readProfileSettings } from './profile-settings';
import { readSchemaRegistrySettings, type SchemaRegistrySettings } from './schema-registry-settings';
import { readStaffSignInSettings, type StaffSignInSettings } from './staff-sign-in-settings';
import { type EnvironmentVariables, Variables } from './variables';

const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** Everything that an operator can set. A class, so that it is also its own injection token. */
export abstract class Settings {
  abstract readonly host: string;
  abstract readonly httpPort: number;
  abstract readonly grpcPort: number;
  abstract readonly databaseUrl: string;
  abstract readonly adminKey: string;
  abstract readonly encryptionKeys: EncryptionKeys;
  abstract readonly defaultProfile: string;
  /** The profiles that tenants see and may choose. Undefined means all. */
  abstract readonly offeredProfiles: readonly string[] | undefined;
  /**
   * Closes the ways around scopes that an endpoint's URL offers. For example, setting a URL then needs `events:read`,
   * because it sends payloads wherever the caller likes.
   */
  abstract readonly strictScopes: boolean;
  abstract readonly profilesFile: string | undefined;
  /** Only fan-out reads this file, so the other services need not have it. */
  abstract readonly sourcesFile: string | undefined;
  abstract readonly schemaRegistry: SchemaRegistrySettings | undefined;
  abstract readonly catalogues: readonly OptionalCatalogue[];
  abstract readonly oauth: OAuthSettings | undefined;
  abstract readonly introspection: IntrospectionSettings | undefined;
  abstract readonly staffSignIn: StaffSignInSettings | undefined;
  abstract readonly panel: PanelSettings;
  abstract readonly mail: MailSettings | undefined;
  abstract readonly tracesAreOn: boolean;
  abstract readonly logLevel: LogLevel;
  abstract readonly kafka: KafkaSettings;
  abstract readonly outbound: OutboundSettings;
  /** The types of endpoint that may be created and sent to. */
  abstract readonly destinationTypes: readonly DestinationType[];
  /** Zero turns the sweeper off. */
  abstract readonly sweepIntervalMs: number;
  abstract readonly failingWindowMs: number;
  abstract readonly reportFailingAfterMs: number;
  /** How long history is kept for a tenant that has no retention of its own. */
  abstract readonly retentionDays: number;
  abstract readonly purgeIntervalMs: number;
  /** Whether fan-out stores large payloads compressed. Undefined leaves it to the database's history. */
  abstract readonly compressPayloads: boolean | undefined;
  /** Where the purge moves the history of tenants that have `archive_years`. */
  abstract readonly archive: StoreLocation | undefined;
}

/**
 * @param readProfileNames Gives the profiles that exist with such a file, if they are to be checked too.
 * @throws SettingsError that names every problem.
 */
export function readSettings(
  env: EnvironmentVariables,
  readProfileNames?: (file: string | undefined) => string[],
): Settings {
  const variables = new Variables(env);
  const profilesFile = variables.optional('AVISO_PROFILES_FILE', format.path);
  const profileNames = variables.include(() => readProfileNames?.(profilesFile));
  const destinationTypes = variables.list('AVISO_DESTINATION_TYPES', format.oneOf(...DESTINATION_TYPES));
  return variables.checked<Settings>({
    host: variables.optional('AVISO_HOST', format.listenHost) ?? '127.0.0.1',
    httpPort: variables.optional('AVISO_HTTP_PORT', format.portOrAny) ?? 8080,
    grpcPort: variables.optional('AVISO_GRPC_PORT', format.portOrAny) ?? 50051,
    databaseUrl: readDatabaseUrl(variables),
    adminKey: variables.required('AVISO_ADMIN_KEY', format.bearerKey),
    encryptionKeys: encryptionKeysOf(variables),
    ...readProfileSettings(variables, profileNames),
    profilesFile,
    sourcesFile: variables.optional('AVISO_SOURCES_FILE', format.path),
    schemaRegistry: readSchemaRegistrySettings(variables),
    strictScopes: variables.optional('AVISO_STRICT_SCOPES', format.oneOf(true, false)) ?? false,
    oauth: readOAuthSettings(variables),
    introspection: readIntrospectionSettings(variables),
    staffSignIn: readStaffSignInSettings(variables),
    panel: readPanelSettings(variables),
    mail: readMailSettings(variables),
    tracesAreOn: ['OTEL_EXPORTER_OTLP_ENDPOINT', 'OTEL_EXPORTER_OTLP_TRACES_ENDPOINT']
      .map((name) => variables.optional(name, format.httpUrl))
      .some(Boolean),
    logLevel: variables.optional('AVISO_LOG_LEVEL', format.oneOf(...LOG_LEVELS)) ?? 'info',
    kafka: readKafkaSettings(variables),
    outbound: readOutboundSettings(variables),
    // Webhooks are always offered, since operational endpoints and the dialects' routes know no other type.
    destinationTypes: DESTINATION_TYPES.filter(
      (type) => type === 'webhook' || destinationTypes.includes(type),
    ),
    sweepIntervalMs:
      variables.optional('AVISO_SWEEP_INTERVAL', format.orOff(format.durationMs('100ms', '1d'))) ?? 10_000,
    failingWindowMs:
      variables.optional('AVISO_FAILING_WINDOW', format.durationMs('1s', '365d')) ?? 5 * 86_400_000,
    reportFailingAfterMs: variables.optional('AVISO_FAILING_NOTICE', format.durationMs('1s', '1d')) ?? 60_000,
    retentionDays: variables.optional('AVISO_RETENTION_DAYS', format.integer(1, 36_500)) ?? 90,
    purgeIntervalMs:
      variables.optional('AVISO_PURGE_INTERVAL', format.durationMs('100ms', '1d')) ?? 3_600_000,
    compressPayloads: variables.optional('AVISO_COMPRESS_PAYLOADS', format.oneOf(true, false)),
    archive: archiveLocationOf(variables),
  });
}
