import { Problem } from '../protocol/problem.ts';

/** These sizes suit every provider, even after base64 and with many images in a request. */
const longestSide = 2000;
const mostBytes = 3_500_000;
/** GIFs are limited because decoding one blocks the thread. */
const mostGifPixels = 9_000_000;

const signatures = {
  'image/png': /^\x89PNG/,
  'image/jpeg': /^\xff\xd8\xff/,
  'image/gif': /^GIF8[79]a/,
  'image/webp': /^RIFF.{4}WEBP/s,
};

/** The media type that a file's first bytes declare, if they are those of an image that models take. */
export function imageType(bytes: Uint8Array): string | undefined {
  const head = String.fromCharCode(...bytes.subarray(0, 12));
  return Object.entries(signatures).find(([, signature]) => signature.test(head))?.[0];
}

/** An image that no provider will refuse: decoded in full, upright, and shrunk if need be. Throws a Problem otherwise. */
export async function prepareImage(bytes: Uint8Array): Promise<{ bytes: Uint8Array; mediaType: string }> {
  const { Transformer } = await import('@napi-rs/image');
  try {
    const mediaType = imageType(bytes);
    // Providers refuse animation, and the image library cannot decode a GIF.
    if (mediaType === 'image/gif')
      return await prepareImage(await Transformer.fromRgbaPixels(...(await firstFrame(bytes))).png());
    const { width, height, orientation = 1 } = await new Transformer(bytes).metadata(true);
    const fits = Math.max(width, height) <= longestSide && bytes.length <= mostBytes;
    if (mediaType && fits && orientation === 1) return { bytes, mediaType };

    const [across, down] = orientation > 4 ? [height, width] : [width, height];
    const shrunk = (longest: number) => {
      const scaled = (side: number) => Math.max(1, Math.round(side * Math.min(1, longest / Math.max(across, down))));
      return new Transformer(bytes).rotate().resize(scaled(across), scaled(down));
    };
    const png = mediaType === 'image/jpeg' ? undefined : await shrunk(longestSide).png();
    if (png && png.length <= mostBytes) return { bytes: png, mediaType: 'image/png' };
    for (let longest = longestSide; ; longest *= 0.75) {
      const jpeg = await shrunk(longest).jpeg(80);
      if (jpeg.length <= mostBytes) return { bytes: jpeg, mediaType: 'image/jpeg' };
    }
  } catch (error) {
    if (error instanceof Problem) throw error;
    const cause = (error as Error).message;
    throw new Problem('image.invalid', `The image cannot be decoded (${cause}). Save it again as PNG or JPEG.`);
  }
}

async function firstFrame(gif: Uint8Array): Promise<[pixels: Uint8Array, width: number, height: number]> {
  const { GifReader } = (await import('omggif')).default;
  const reader = new GifReader(gif);
  if (reader.width * reader.height > mostGifPixels) throw new Error('it has too many pixels');
  const pixels = new Uint8Array(reader.width * reader.height * 4);
  reader.decodeAndBlitFrameRGBA(0, pixels);
  return [pixels, reader.width, reader.height];
}
