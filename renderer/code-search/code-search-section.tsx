import { IndexSetting } from './index-setting.tsx';
import { ModelSettings } from './model-settings.tsx';

/** The section "Code search" of Settings. */
export function CodeSearchSection() {
  return (
    <>
      <ModelSettings />
      <IndexSetting />
    </>
  );
}
