import type { Schema } from '@aviso/postgres';
import { Outbox } from '@aviso/outbox';
import { CreateLedger1798200003000 } from './1798200003000-create-ledger';
import { CreateMarks1798500000000 } from './1798500000000-create-marks';
import { LockFeeds1798500000400 } from './1798500000400-lock-feeds';
import { AddOrigins1798960001000 } from './1798960001000-add-origins';
import { LockOuterTables1798500000500 } from './1798500000500-lock-outer-tables';
import { CreateSetbacks1798500002000 } from './1798500002000-create-setbacks';
import { ExtendAttempts1798520001000 } from './1798520001000-extend-attempts';
import { CreateSourceTopics1798530000000 } from './1798530000000-create-source-topics';
import { CreateTableLeases1798565000000 } from './1798565000000-create-table-leases';
import { LockBeforeAttempts1798700000000 } from './1798700000000-lock-before-attempts';
import { CreateMissed1798710001000 } from './1798710001000-create-missed';
import { ExtendRecoveries1798710002000 } from './1798710002000-extend-recoveries';
import { ExtendTallies1798720001000 } from './1798720001000-extend-tallies';
import { CreateRedrives1798760000000 } from './1798760000000-create-redrives';
import { RecordFacts1798810001000 } from './1798810001000-record-facts';
import { CreateLogs1798820000000 } from './1798820000000-create-logs';
import { CreateArchive1798850000000 } from './1798850000000-create-archive';
import { CreateMailboxes1798950001000 } from './1798950001000-create-mailboxes';
import { CreateCopyErasures1798970000000 } from './1798970000000-create-copy-erasures';
import { PackPayloads1798990000000 } from './1798990000000-pack-payloads';

export const LEDGER_SCHEMA: Schema = {
  migrations: [
    CreateLedger1798200003000,
    CreateMarks1798500000000,
    LockFeeds1798500000400,
    LockOuterTables1798500000500,
    CreateSetbacks1798500002000,
    ExtendAttempts1798520001000,
    CreateSourceTopics1798530000000,
    CreateTableLeases1798565000000,
    LockBeforeAttempts1798700000000,
    CreateMissed1798710001000,
    ExtendRecoveries1798710002000,
    ExtendTallies1798720001000,
    CreateRedrives1798760000000,
    RecordFacts1798810001000,
    CreateLogs1798820000000,
    CreateArchive1798850000000,
    AddOrigins1798960001000,
    CreateMailboxes1798950001000,
    CreateCopyErasures1798970000000,
    PackPayloads1798990000000,
  ],
};

/** It carries dead letters, operational events, and commands to the subscriptions service. */
export const LEDGER_OUTBOX = new Outbox('ledger.outbox');
