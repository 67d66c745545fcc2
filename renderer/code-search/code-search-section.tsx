import { ModelSettings } from './model-settings.tsx';

/** The section "Code search" of Settings. What concerns this project's index goes below the model. */
export function CodeSearchSection() {
  return <ModelSettings />;
}
