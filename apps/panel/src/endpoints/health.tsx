import type { ReactNode } from 'react';
import type { Endpoint } from '../api/client';
import { say } from '../language/language';
import { type Tone, Unknown } from '../parts/states';
import { Badge } from '../parts/values';
import type { Health } from './judge-health';
import type { HealthReport } from './use-health';

const BADGES: Record<Exclude<Health, 'unknown'>, [tone: Tone, en: string, es: string]> = {
  disabled: ['bad', 'Disabled', 'Desactivado'],
  failing: ['bad', 'Failing', 'Con fallos'],
  faltering: ['warn', 'Some failures', 'Algunos fallos'],
  missing: ['warn', 'Missed events', 'Eventos perdidos'],
  untried: ['plain', 'Not tried yet', 'Aún sin probar'],
  idle: ['plain', 'No traffic', 'Sin tráfico'],
  healthy: ['good', 'Healthy', 'Funciona'],
};

export function HealthBadge({ endpoint, report }: { endpoint: Endpoint; report: HealthReport }): ReactNode {
  if (report.health === 'unknown') return <Unknown query={report.reads} />;
  const [tone, en, es] = BADGES[report.health];
  return <Badge tone={endpoint.disabled_reason === 'manual' ? 'plain' : tone}>{say(en, es)}</Badge>;
}
