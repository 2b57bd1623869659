import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { buildCommit } from '@aviso/testbed';
import { logProgress, type Measured, median, whole } from '../reporting/figures';
import { cpuOf } from './shares';
import { growthOf, perDelivery, sizesOf } from './sizes';
import { type RoundFigures, type RoundLoad, type Setting, Stage } from './stage';
import { BATCHES, SINGLE } from './throughput';

/** Evidence cannot be switched off, so the comparison is with the last commit that recorded none. */
const WITHOUT_EVIDENCE = '8bc83bd';
const LEAST_SHARE = 0.95;
const MOST_BYTES = 250;
const LOADS = { 'one event a request': SINGLE, 'batches of 100': BATCHES };

/** One round of an installation without evidence, and one of an installation with it. */
type Pair = readonly [plain: RoundFigures, proving: RoundFigures];

/** Measures what recording facts and sealing them costs, in throughput and in disk. */
export function evidenceCost(setting: Setting): Promise<Measured> {
  return Stage.run(setting, (proving) => {
    const checkout = join(proving.rig.folder, 'without-evidence');
    mkdirSync(checkout);
    buildCommit(WITHOUT_EVIDENCE, checkout);
    return Stage.run({ ...setting, checkout }, (plain) => compare(plain, proving, setting.rounds));
  });
}

/** The rounds alternate, so that a change in the machine's own load affects both. The first pair only warms them up. */
async function compare(plain: Stage, proving: Stage, rounds: number): Promise<Measured> {
  const before = { plain: await sizesOf(plain.rig), proving: await sizesOf(proving.rig) };
  const rates = [];
  let deliveries = 0;
  for (const [name, load] of Object.entries(LOADS)) {
    logProgress(name);
    const pairs: Pair[] = [];
    while (pairs.length <= rounds) pairs.push(await pairOf(plain, proving, load, pairs.length % 2 === 0));
    deliveries += pairs.length * load.deliveries;
    const warm = pairs.slice(1);
    rates.push({ name, warm, shares: warm.map(([one, other]) => other.perSecond / one.perSecond) });
  }
  const added = growthOf(
    growthOf(before.plain.tables, (await sizesOf(plain.rig)).tables),
    growthOf(before.proving.tables, (await sizesOf(proving.rig)).tables),
  );
  const { bytes, parts } = perDelivery(added, deliveries);
  return {
    figures: [
      ...rates.flatMap(({ name, warm, shares }) => [
        `${name}: ${median(shares).toFixed(2)} of the rate without evidence (rounds: ${shares.map((share) => share.toFixed(2)).join(', ')})`,
        `  CPU per delivery without, in µs: ${cpuOf(warm.map(([round]) => round))}`,
        `  CPU per delivery with, in µs: ${cpuOf(warm.map(([, round]) => round))}`,
      ]),
      `${whole(bytes)} more bytes a delivery (${parts})`,
    ],
    target: `${LEAST_SHARE} of the rate or more, and at most ${MOST_BYTES} more bytes a delivery`,
    isMet: rates.every(({ shares }) => median(shares) >= LEAST_SHARE) && bytes <= MOST_BYTES,
  };
}

/** A round inherits the vacuums of the one before it, so each installation goes first in turn. */
async function pairOf(plain: Stage, proving: Stage, load: RoundLoad, isPlainFirst: boolean): Promise<Pair> {
  if (isPlainFirst) return [await plain.round(load), await sealedRound(proving, load)];
  const proved = await sealedRound(proving, load);
  return [await plain.round(load), proved];
}

/** Sealing that went on into the next round would slow the other installation, and flatter this one. */
async function sealedRound(stage: Stage, load: RoundLoad): Promise<RoundFigures> {
  const figures = await stage.round(load);
  await stage.rig.sealed();
  return figures;
}
