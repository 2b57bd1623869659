/** Why a member of staff was not signed in. */
export const SIGN_IN = {
  "Your organization's sign-in service cannot be reached. Try again shortly.":
    'No se puede contactar con el servicio de inicio de sesión de tu organización. Vuelve a intentarlo en un momento.',
  'This sign-in took too long, was already used, or was begun in another tab. Sign in again.':
    'Este inicio de sesión tardó demasiado, ya se usó o empezó en otra pestaña. Vuelve a entrar.',
  "The sign-in was cancelled, or your organization's sign-in service did not allow it.":
    'El inicio de sesión se canceló, o el servicio de tu organización no lo permitió.',
  'The sign-in failed. Tell whoever runs this service: its log has the cause.':
    'Falló el inicio de sesión. Avisa a quien administra este servicio: la causa está en su registro.',
  'You signed in as <person>, who has no role here. Ask an administrator for one, or use another account.':
    'Entraste como <person>, que no tiene ningún rol aquí. Pide uno a quien administra el servicio, o usa otra cuenta.',
};
