import { lockHistory } from '@aviso/ledger-core';
import type { Database } from '@aviso/postgres';
import type { LogKeys } from '../log/keys';
import { lockSurveys } from '../missed/survey';
import { lockPolicy } from '../retention/policy';
import { tryStep } from '../setbacks';
import { readCopyErasures, takeErasureTurn } from './copy-erasure';
import { eraseSomeDocuments } from './erase-documents';
import { eraseSomeEvents } from './erase-events';

/**
 * Erases a few of deleted tenants' copies from their partners' part of the ledger, and says whether there was any work.
 * Events come first, because until they are gone their deliveries are still being sent.
 */
export async function eraseSomeCopies(database: Database, keys: LogKeys): Promise<boolean> {
  const task = await takeErasureTurn(database.planned, 'ledger');
  if (!task) return false;
  const { feedId } = task;
  await tryStep(database, task, async (transaction) => {
    if (!(await lockPolicy(transaction, feedId))) return;
    await lockSurveys(transaction, feedId);
    await lockHistory(transaction, feedId);
    const erasures = await readCopyErasures(transaction, feedId);
    const ofEvents = erasures.filter(({ stage }) => stage === 'events');
    const ofDocuments = erasures.filter(({ stage }) => stage === 'documents');
    if (ofEvents.length > 0) await eraseSomeEvents(transaction, keys, feedId, ofEvents);
    else if (ofDocuments.length > 0) await eraseSomeDocuments(transaction, feedId, ofDocuments);
  });
  return true;
}
