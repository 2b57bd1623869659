import type { Schema } from '@aviso/postgres';
import type { MigrationInterface, QueryRunner } from 'typeorm';
import { AddErasures1798500001000 } from './1798500001000-add-erasures';
import { AddMoreOptions1798510000000 } from './1798510000000-add-more-options';
import { AddTargets1798520000000 } from './1798520000000-add-targets';
import { AddListedEntries1798530000500 } from './1798530000500-add-listed-entries';
import { AddInterests1798710000000 } from './1798710000000-add-interests';
import { PublishMatchingChanges1798730000000 } from './1798730000000-publish-matching-changes';
import { AddNames1798720000000 } from './1798720000000-add-names';
import { AddPartners1798960000000 } from './1798960000000-add-partners';
import { AddHolds1798840000000 } from './1798840000000-add-holds';
import { PublishTargetUrls1798810000000 } from './1798810000000-publish-target-urls';
import { AddRoles1798910000000 } from './1798910000000-add-roles';
import { AddContacts1798950000000 } from './1798950000000-add-contacts';
import { AddImports1798980000000 } from './1798980000000-add-imports';
import { AddIssuerSessions1798920000000 } from './1798920000000-add-issuer-sessions';
import { PublishTenantNames1798940000000 } from './1798940000000-publish-tenant-names';

const TABLES = `
  -- The truth about endpoints. A stream's id is its endpoint's, and its owner is the tenant.
  CREATE TABLE subscriptions.events (
    stream_id text COLLATE "C" NOT NULL,
    version integer NOT NULL,
    owner text COLLATE "C" NOT NULL,
    type text NOT NULL,
    schema_version integer NOT NULL,
    data jsonb NOT NULL,
    actor text NOT NULL,
    recorded_at timestamptz(3) NOT NULL,
    PRIMARY KEY (stream_id, version)
  );
  CREATE INDEX streams_by_owner ON subscriptions.events (owner) WHERE version = 1;

  -- A projection of the streams. A deleted endpoint has no row.
  CREATE TABLE subscriptions.endpoints (
    id text COLLATE "C" PRIMARY KEY,
    tenant_id text COLLATE "C" NOT NULL,
    environment text NOT NULL,
    profile text NOT NULL,
    sealed_url text NOT NULL,
    url_without_query text NOT NULL,
    description text,
    events text[] NOT NULL,
    filter jsonb,
    ordered boolean NOT NULL,
    sealed_headers text,
    retry_schedule text[],
    timeout_seconds integer NOT NULL,
    rate_limit integer,
    max_concurrency integer,
    sealed_secret text NOT NULL,
    sealed_previous_secret text,
    overlap_ends_at timestamptz(3),
    disabled_reason text,
    epoch integer NOT NULL,
    created_at timestamptz(3) NOT NULL
  );
  CREATE INDEX endpoints_by_realm ON subscriptions.endpoints (tenant_id, environment, created_at, id);

  -- All rows share one sequence, so no reader meets a revision again, even of a tenant deleted and made anew.
  CREATE SEQUENCE subscriptions.revision;
  CREATE TABLE subscriptions.revisions (
    tenant_id text COLLATE "C" NOT NULL,
    environment text NOT NULL,
    revision bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (tenant_id, environment)
  );

  CREATE TABLE subscriptions.keys (
    id text COLLATE "C" PRIMARY KEY,
    key_sha256 text COLLATE "C" NOT NULL UNIQUE,
    tenant_id text COLLATE "C",
    environment text,
    scopes text[] NOT NULL,
    created_at timestamptz(3) NOT NULL,
    -- A panel link's key has these two.
    expires_at timestamptz(3),
    maker_id text COLLATE "C",
    CHECK (tenant_id IS NULL OR environment IS NOT NULL)
  );
  CREATE INDEX keys_by_tenant ON subscriptions.keys (tenant_id, id);
  CREATE INDEX keys_by_expiry ON subscriptions.keys (expires_at) WHERE expires_at IS NOT NULL;

  CREATE TABLE subscriptions.tenants (
    id text COLLATE "C" PRIMARY KEY,
    name text,
    default_profile text,
    retention_days integer
  );

  CREATE TABLE subscriptions.event_types (
    id text COLLATE "C" PRIMARY KEY,
    entry text,
    binding_schema text
  );

  CREATE TABLE subscriptions.outbox (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    topic text NOT NULL,
    key text NOT NULL,
    value text
  );
`;

/** All that other services may read. Each is a plain selection, so a condition on it reaches the table's indexes. */
const PUBLISHED_VIEWS = `
  CREATE VIEW subscriptions.published_destinations AS
    SELECT id, tenant_id, environment, disabled_reason IS NULL AS enabled, epoch, profile,
           sealed_url, sealed_secret,
           CASE WHEN overlap_ends_at > statement_timestamp() THEN sealed_previous_secret END
             AS sealed_previous_secret,
           sealed_headers, retry_schedule, timeout_seconds, ordered, rate_limit, max_concurrency
    FROM subscriptions.endpoints;

  CREATE VIEW subscriptions.published_subscribers AS
    SELECT tenant_id, environment, id, events, filter, ordered FROM subscriptions.endpoints
    WHERE disabled_reason IS NULL;

  CREATE VIEW subscriptions.published_addresses AS
    SELECT id, tenant_id, environment, url_without_query AS url, disabled_reason IS NULL AS enabled, epoch
    FROM subscriptions.endpoints;

  CREATE VIEW subscriptions.published_revisions AS
    SELECT tenant_id, environment, revision FROM subscriptions.revisions;

  CREATE VIEW subscriptions.published_keys AS
    SELECT id, key_sha256, tenant_id, environment, scopes, expires_at, maker_id FROM subscriptions.keys
    WHERE expires_at IS NULL OR expires_at > statement_timestamp();

  CREATE VIEW subscriptions.published_bindings AS
    SELECT id AS type, binding_schema AS schema FROM subscriptions.event_types WHERE binding_schema IS NOT NULL;

  CREATE VIEW subscriptions.published_tenants AS
    SELECT id, retention_days FROM subscriptions.tenants;
`;

class CreateSubscriptions1798200001000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`CREATE SCHEMA subscriptions; ${TABLES} ${PUBLISHED_VIEWS}`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP SCHEMA subscriptions CASCADE');
  }
}

/** Only the subscriptions service writes this schema. It is declared here because any service may start first. */
export const SUBSCRIPTIONS_SCHEMA: Schema = {
  migrations: [
    CreateSubscriptions1798200001000,
    AddErasures1798500001000,
    AddMoreOptions1798510000000,
    AddTargets1798520000000,
    AddListedEntries1798530000500,
    AddInterests1798710000000,
    PublishMatchingChanges1798730000000,
    AddNames1798720000000,
    AddHolds1798840000000,
    AddPartners1798960000000,
    PublishTargetUrls1798810000000,
    AddRoles1798910000000,
    AddContacts1798950000000,
    AddImports1798980000000,
    AddIssuerSessions1798920000000,
    PublishTenantNames1798940000000,
  ],
};
