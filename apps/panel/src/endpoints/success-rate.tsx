import type { ReactNode } from 'react';
import type { Schemas } from '../api/client';
import type { Read } from '../api/queries';
import { percent } from '../language/format';
import { say } from '../language/language';
import type { Missed } from '../missed/use-missed';
import { Unknown } from '../parts/states';
import { judgeRate } from './judge-health';

interface Props {
  /** This and `missed` are undefined if they are not known. */
  readonly figures: Pick<Schemas['Figures'], 'success_rate' | 'pending'> | undefined;
  readonly missed: readonly Missed[] | undefined;
  readonly reads: Pick<Read<unknown>, 'error'>;
  readonly as: 'strong' | 'span';
}

/** A success rate, with what it leaves out. */
export function SuccessRate({ figures, missed, reads, as: Value }: Props): ReactNode {
  const verdict = figures ? judgeRate(figures.success_rate, missed) : 'unknown';
  if (!figures || verdict === 'unknown') return <Unknown query={reads} />;
  if (verdict === 'missing')
    return (
      <>
        <Value>–</Value>
        <small>{say('Some events are missing', 'Faltan eventos')}</small>
      </>
    );
  return (
    <>
      <Value>{percent(figures.success_rate)}</Value>
      {figures.pending > 0 && <small>{say('Not counting those pending', 'Sin contar las pendientes')}</small>}
      {figures.success_rate !== null && missed?.some(({ unsent }) => unsent > 0) && (
        <small>{say('Not counting those never sent', 'Sin contar los eventos no enviados')}</small>
      )}
    </>
  );
}
