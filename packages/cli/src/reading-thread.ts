// A thread starts from a file, so this is an entry of the bundle.
import '@sojourn/api/imports/reading-thread';
