import { createPrivateKey } from 'node:crypto';
import {
  type AttemptFacts,
  formatCheckpoint,
  hashLeaf,
  joinSubtrees,
  planConsistency,
  planInclusion,
  type ProofStep,
  rootOfLeaves,
  sha256,
  type NoteSigner,
  signerOf,
  signNote,
} from '../src';

/** What comes before an Ed25519 key's seed in PKCS #8. */
const SEED_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

export function signerFromSeed(name: string, seed: Buffer = Buffer.alloc(32, 7)): NoteSigner {
  return signerOf(
    name,
    createPrivateKey({ key: Buffer.concat([SEED_PREFIX, seed]), format: 'der', type: 'pkcs8' }),
  );
}

export const BODY = Buffer.from('{"estado":"rechazada","total":168.00,"receptor":"Peña"}');

export const FACTS: AttemptFacts = {
  deliveryId: 'dlv_0199d8a1b2c37000800000000000000a',
  number: 2,
  eventId: 'evt_0199d8a1b2c37000800000000000000b',
  type: 'invoice.rejected',
  subject: 'Año-1001',
  originTenantId: null,
  endpointId: 'ep_0199d8a1b2c37000800000000000000c',
  startedAtMs: Date.parse('2026-10-12T16:15:04.250Z'),
  durationMs: 34,
  url: 'https://erp.example/hooks',
  remoteAddress: '203.0.113.7',
  bodySha256: sha256(BODY),
  profile: 'standard',
  signature: 'v1,c2lnbmVk',
  succeeded: true,
  statusCode: 200,
  error: null,
  responseHeaders: { 'x-request-id': 'r1', location: '/next' },
  responseExcerpt: Buffer.from('recibido\n'),
};

/** A whole log in memory, which answers in the forms of the API. */
export class MemoryLog {
  private readonly leaves: Buffer[];

  constructor(
    readonly entries: readonly Buffer[],
    readonly signer = signerFromSeed('aviso.example'),
    readonly origin = 'aviso.example/acme/live',
  ) {
    this.leaves = entries.map(hashLeaf);
  }

  checkpoint(size = this.entries.length): string {
    const root = rootOfLeaves(this.leaves.slice(0, size));
    return signNote(formatCheckpoint({ origin: this.origin, size, root }), [this.signer]);
  }

  receipt(index: number, size = this.entries.length) {
    const proof = this.prove(planInclusion(index, size));
    return { entry: this.entries[index].toString('base64'), index, proof, checkpoint: this.checkpoint(size) };
  }

  consistency(from: number, to = this.entries.length): string[] {
    return this.prove(planConsistency(from, to));
  }

  private prove(steps: ProofStep[]): string[] {
    const hashOf = ({ level, index }) =>
      rootOfLeaves(this.leaves.slice(index * 2 ** level, (index + 1) * 2 ** level));
    return steps.map((subtrees) => joinSubtrees(subtrees.map(hashOf)).toString('base64'));
  }
}
