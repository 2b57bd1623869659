import type { ReactNode } from 'react';
import type { Read } from '../api/queries';
import { count, percent } from '../language/format';
import { say } from '../language/language';
import type { Missed } from '../missed/use-missed';
import { Unknown } from '../parts/states';
import { arrivedShare, judgeRate, type Outcomes } from './judge-health';

interface Props {
  /** This and `missed` are undefined if they are not known. */
  readonly figures: Outcomes | undefined;
  readonly missed: readonly Missed[] | undefined;
  readonly reads: Pick<Read<unknown>, 'error'>;
  readonly as: 'strong' | 'span';
}

/** A success rate, with what it leaves out. */
export function SuccessRate({ figures, missed, reads, as: Value }: Props): ReactNode {
  if (!figures) return <Unknown query={reads} />;
  const rate = arrivedShare(figures);
  const verdict = judgeRate(rate, missed);
  if (verdict === 'unknown') return <Unknown query={reads} />;
  if (verdict === 'missing')
    return (
      <>
        <Value>–</Value>
        <small>{say('Some events are missing', 'Faltan eventos')}</small>
      </>
    );
  return (
    <>
      <Value>{percent(rate)}</Value>
      {figures.pending > 0 && (
        <small>
          {say(`Not arrived yet: ${count(figures.pending)}`, `Aún sin llegar: ${count(figures.pending)}`)}
        </small>
      )}
      {rate !== null && missed?.some(({ unsent }) => unsent > 0) && (
        <small>{say('Not counting those never sent', 'Sin contar los eventos no enviados')}</small>
      )}
    </>
  );
}
