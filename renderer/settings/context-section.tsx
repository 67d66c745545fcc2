import { SwitchSetting, TextSetting } from './setting-rows.tsx';

export function ContextSection() {
  return (
    <>
      <SwitchSetting
        label="Memory"
        hint="Propose short facts to keep, and tell each session those that you have kept. While it is off, the files stay."
        path={['memory']}
        byDefault={true}
      />
      <TextSetting
        label="Share of the window"
        hint="Room is made once this share is full, from 0.1 to 0.9."
        path={['compaction', 'share']}
        placeholder="0.7"
        numeric
      />
      <TextSetting
        label="Token cap"
        hint="Room is made at this many tokens, if that comes first."
        path={['compaction', 'cap']}
        placeholder="250000"
        numeric
      />
      <SwitchSetting
        label="Update after long turns"
        hint="Bring the summary up to date after a turn of 20 steps or more. It takes one more request, whose cost the Summary panel shows."
        path={['compaction', 'updateAfterLongTurns']}
        byDefault={true}
      />
    </>
  );
}
