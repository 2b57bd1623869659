import { OPTIONAL_CATALOGUES, type OptionalCatalogue } from '@aviso/catalogue/names';
import * as format from './formats';
import type { Variables } from './variables';

export interface ProfileSettings {
  /** Undefined means that every profile is on offer. */
  readonly offeredProfiles: readonly string[] | undefined;
  readonly defaultProfile: string;
  readonly catalogues: readonly OptionalCatalogue[];
}

/** @param existing The names of the installation's profiles, if the variables are to be checked against them. */
export function readProfileSettings(variables: Variables, existing: string[] | undefined): ProfileSettings {
  const profile = existing ? format.oneOf(...existing) : format.anyText;
  const listed = [...new Set(variables.list('AVISO_OFFERED_PROFILES', profile))];
  const isOffered = (name: string): boolean => listed.length === 0 || listed.includes(name);

  const usual = isOffered('standard') ? 'standard' : (listed[0] as string);
  const defaultProfile = variables.optional('AVISO_DEFAULT_PROFILE', profile) ?? usual;
  if (existing && !isOffered(defaultProfile))
    variables.refuse(
      `AVISO_DEFAULT_PROFILE is ${defaultProfile}, which AVISO_OFFERED_PROFILES does not list.`,
    );

  // A shipped catalogue has the name of its dialect, and would show that dialect's event types to every tenant.
  const chosen = variables.list('AVISO_CATALOGUES', format.oneOf(...OPTIONAL_CATALOGUES, 'none'));
  return {
    offeredProfiles: listed.length > 0 ? listed : undefined,
    defaultProfile,
    catalogues: OPTIONAL_CATALOGUES.filter((name) =>
      chosen.length > 0 ? chosen.includes(name) : isOffered(name),
    ),
  };
}
