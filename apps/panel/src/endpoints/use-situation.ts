import { useState } from 'react';
import type { DestinationType, Endpoint, EventType } from '../api/client';
import { useDefaultProfile, useDestinationTypes, useProfiles } from '../api/queries';
import { textOf } from '../parts/form';
import type { Situation } from './options/option-control';

/** The type and the profile decide which options apply, so the form tells this hook of each change to its fields. */
export function useSituation(
  endpoint: Endpoint | undefined,
  eventTypes: readonly EventType[],
): [Situation, noteChoices: (form: FormData) => void] {
  const [chosenType, setType] = useState('');
  const [chosenProfile, setProfile] = useState('');
  const offeredTypes = useDestinationTypes();
  const defaultProfile = useDefaultProfile(!endpoint);
  const profileName = chosenProfile || (endpoint?.profile ?? defaultProfile);
  const profile = useProfiles(endpoint?.profile).find(({ name }) => name === profileName);
  const usualType = offeredTypes.includes('webhook') ? 'webhook' : (offeredTypes[0] ?? 'webhook');
  const type = endpoint?.type ?? ((chosenType || usualType) as DestinationType);

  function noteChoices(form: FormData): void {
    setType(textOf(form, 'type'));
    setProfile(textOf(form, 'profile'));
  }
  return [{ endpoint, type, profile, offeredTypes, eventTypes }, noteChoices];
}
