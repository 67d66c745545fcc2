import mermaid from 'mermaid';

export interface DiagramRequest {
  code: string;
  dark: boolean;
}
export type Drawing = { svg: string; width: number; height: number } | { problem: string };

async function draw({ code, dark }: DiagramRequest): Promise<Drawing> {
  mermaid.initialize({ securityLevel: 'strict', theme: dark ? 'dark' : 'neutral' });
  try {
    const { svg, width, height } = await mermaid.render('diagram', code);
    return { svg, width, height };
  } catch (error) {
    // The first line names the place and the fault, and the rest quotes the source.
    return { problem: (error as Error).message.split('\n', 1).join('') };
  }
}

addEventListener('message', async ({ data }) => postMessage(await draw(data)));
