import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TimeZone;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs a solution once for each input, each time in a new class loader. `os/run/warm.rs` has the protocol. Whenever
 * the JVM cannot be put back as it was, the server halts without a reply, and the grader makes an ordinary run.
 */
public final class GraderWarmServer {
    private static final int CHANNEL = 21;
    /** The sandbox allows 128 descriptors, and solutions seldom close their files. */
    private static final int MOST_DESCRIPTORS = 90;
    private static final int MOST_ABANDONED_THREADS = 200;
    private static final long SETTLING_NANOSECONDS = 50_000_000;
    /** The effects of these methods would outlast a run, or would differ from those in an ordinary run. */
    private static final Set<String> UNSUPPORTED =
            Set.of("addShutdownHook", "setAccessible", "trySetAccessible", "setSecurityManager");
    private static final FileDescriptor[] STANDARD = {FileDescriptor.in, FileDescriptor.out, FileDescriptor.err};

    private static final Map<String, byte[]> classes = new HashMap<>();
    private static final Thread server = Thread.currentThread();
    private static final ThreadGroup group = new ThreadGroup("main");
    /** Threads of earlier runs, which wait for what will never come. */
    private static final Set<Thread> abandoned = new HashSet<>();
    private static final AtomicReference<Integer> exitCode = new AtomicReference<>();
    private static volatile boolean hasMainThrown;

    private GraderWarmServer() {}

    /** The arguments are the folder of the solution's classes, and the name of its main class. */
    public static void main(String[] args) {
        try {
            readClasses(new File(args[0]), "");
            FileDescriptor channel = new FileDescriptor();
            field("fd").setInt(channel, CHANNEL);
            FileInputStream requests = new FileInputStream(channel);
            FileOutputStream replies = new FileOutputStream(channel);
            replies.write("ended 0 0 0\n".getBytes());
            while (requests.read() >= 0) {
                long start = System.nanoTime();
                int status = (run(args[1]) & 0xff) << 8;
                long microseconds = (System.nanoTime() - start) / 1000;
                StringBuilder reply = new StringBuilder("ended ").append(status).append(' ').append(microseconds);
                replies.write(reply.append(" 0\n").toString().getBytes());
            }
        } catch (Throwable error) {
            error.printStackTrace();
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }

    /** Stands in for `System.exit`. An exception would run the caller's `finally` blocks, so the thread just stops. */
    public static void exit(int code) {
        exitCode.compareAndSet(null, code);
        server.interrupt();
        while (true) {
            Thread.interrupted();
            LockSupport.park();
        }
    }

    private static int run(String mainClass) throws IOException, ReflectiveOperationException {
        Locale locale = Locale.getDefault();
        Properties properties = (Properties) System.getProperties().clone();
        exitCode.set(null);
        hasMainThrown = false;
        ClassLoader loader = new SolutionLoader();
        Method main = loader.loadClass(mainClass).getMethod("main", String[].class);
        main.setAccessible(true);
        // A solution may close its streams, so each run has descriptors of its own.
        try (FileInputStream in = new FileInputStream("/proc/self/fd/0");
                FileOutputStream out = new FileOutputStream("/proc/self/fd/1");
                FileOutputStream err = new FileOutputStream("/proc/self/fd/2")) {
            FileDescriptor[] opened = {in.getFD(), out.getFD(), err.getFD()};
            require(field("fd").getInt(err.getFD()) < MOST_DESCRIPTORS);
            moveDescriptors(opened, STANDARD);
            renewStreams();
            Thread thread = new Thread(group, () -> invoke(main), "main");
            thread.setContextClassLoader(loader);
            thread.start();
            awaitEnd();
            moveDescriptors(STANDARD, opened);
        }
        abandonThreads();
        Locale.setDefault(locale);
        TimeZone.setDefault(null);
        System.setProperties(properties);
        Thread.setDefaultUncaughtExceptionHandler(null);
        return exitCode.get() != null ? exitCode.get() : hasMainThrown ? 1 : 0;
    }

    private static void invoke(Method main) {
        try {
            main.invoke(null, (Object) new String[0]);
        } catch (Throwable error) {
            hasMainThrown = true;
            Throwable cause = error instanceof InvocationTargetException ? error.getCause() : error;
            Thread.currentThread().getUncaughtExceptionHandler().uncaughtException(Thread.currentThread(), cause);
        }
    }

    /** A program ends when it calls `exit`, or when only daemons are left. */
    private static void awaitEnd() {
        while (exitCode.get() == null) {
            List<Thread> threads = threadsOfRun();
            threads.removeIf(Thread::isDaemon);
            if (threads.isEmpty()) {
                return;
            }
            try {
                threads.get(0).join();
            } catch (InterruptedException exited) {
                // That is how `exit` wakes this thread.
            }
        }
    }

    /** Java cannot kill a thread, so any that is left must be waiting with no timeout. */
    private static void abandonThreads() {
        long start = System.nanoTime();
        List<Thread> threads = threadsOfRun();
        while (!threads.stream().allMatch(thread -> thread.getState() == Thread.State.WAITING)) {
            require(System.nanoTime() - start < SETTLING_NANOSECONDS);
            Thread.interrupted();
            LockSupport.parkNanos(50_000);
            threads = threadsOfRun();
        }
        abandoned.addAll(threads);
        require(abandoned.size() < MOST_ABANDONED_THREADS);
    }

    private static List<Thread> threadsOfRun() {
        Thread[] all = new Thread[2 * MOST_ABANDONED_THREADS];
        int count = group.enumerate(all);
        require(count < all.length);
        List<Thread> threads = new ArrayList<>(Arrays.asList(all).subList(0, count));
        threads.removeAll(abandoned);
        return threads;
    }

    private static void moveDescriptors(FileDescriptor[] from, FileDescriptor[] to) throws ReflectiveOperationException {
        Field number = field("fd");
        for (int index = 0; index < from.length; index++) {
            number.setInt(to[index], number.getInt(from[index]));
            number.setInt(from[index], -1);
        }
    }

    /** Makes the standard streams as the JVM does when it starts. */
    private static void renewStreams() throws ReflectiveOperationException {
        for (FileDescriptor descriptor : STANDARD) {
            field("closed").setBoolean(descriptor, false);
            field("parent").set(descriptor, null);
            field("otherParents").set(descriptor, null);
        }
        System.setIn(new BufferedInputStream(new FileInputStream(FileDescriptor.in)));
        System.setOut(new PrintStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)), true));
        System.setErr(new PrintStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.err)), true));
    }

    private static Field field(String name) throws NoSuchFieldException {
        Field field = FileDescriptor.class.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    private static void require(boolean condition) {
        if (!condition) {
            Runtime.getRuntime().halt(1);
        }
    }

    private static void readClasses(File folder, String prefix) throws IOException {
        for (File file : folder.listFiles()) {
            String name = prefix.concat(file.getName());
            if (file.isDirectory()) {
                readClasses(file, name.concat("."));
            } else if (name.endsWith(".class")) {
                try (FileInputStream content = new FileInputStream(file)) {
                    classes.put(name.substring(0, name.lastIndexOf('.')), withExitReplaced(content.readAllBytes()));
                }
            }
        }
    }

    /** Points a class's references to `System.exit` at {@link #exit}. Section 4.4 of the JVM's specification applies. */
    private static byte[] withExitReplaced(byte[] file) throws IOException {
        final int text = 1, longNumber = 5, doubleNumber = 6, type = 7, method = 10;
        // The length of each kind of constant after its tag, and for a text, before its bytes.
        final int[] lengths = {0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};
        ByteBuffer bytes = ByteBuffer.wrap(file);
        int count = bytes.getChar(8), end = 10;
        int[] starts = new int[count];
        String[] texts = new String[count];
        for (int index = 1; index < count; index++) {
            int tag = file[end];
            starts[index] = end + 1;
            end += 1 + lengths[tag];
            if (tag == text) {
                end += bytes.getChar(starts[index]);
                texts[index] = new DataInputStream(new ByteArrayInputStream(file, starts[index], end)).readUTF();
                require(!UNSUPPORTED.contains(texts[index]));
            } else if (tag == longNumber || tag == doubleNumber) {
                index++;
            }
        }
        for (int start : starts) {
            if (start > 0 && file[start - 1] == method) {
                String owner = texts[bytes.getChar(starts[bytes.getChar(start)])];
                String name = texts[bytes.getChar(starts[bytes.getChar(start + 2)])];
                if (owner.equals("java/lang/System") && name.equals("exit")) {
                    bytes.putChar(start, (char) (count + 1));
                }
            }
        }
        bytes.putChar(8, (char) (count + 2));
        ByteArrayOutputStream changed = new ByteArrayOutputStream();
        DataOutputStream writer = new DataOutputStream(changed);
        writer.write(file, 0, end);
        writer.writeByte(text);
        writer.writeUTF(GraderWarmServer.class.getName());
        writer.writeByte(type);
        writer.writeShort(count);
        writer.write(file, end, file.length - end);
        return changed.toByteArray();
    }

    /** Each loader defines the solution's classes anew, with fresh static fields. */
    private static final class SolutionLoader extends ClassLoader {
        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            byte[] file = classes.get(name);
            if (file == null) {
                return super.loadClass(name, resolve);
            }
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : defineClass(name, file, 0, file.length);
        }
    }
}
