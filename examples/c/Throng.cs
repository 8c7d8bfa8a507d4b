// The C library from C#, as in Unity: the few declarations that one march needs.
//
//   mcs examples/c/Throng.cs -out:march.exe && LD_LIBRARY_PATH=. mono march.exe
using System;
using System.Runtime.InteropServices;

static class Throng {
    // These mirror throng.h field for field. A struct of C# is laid out in order, as one of C is.
    public struct Vec { public float X, Y; }
    public struct Config { public IntPtr Costs; public int Width, Height; public float CellSize, Dt; public int Workers; public byte Model; }
    public struct Agent {
        public ulong Order;
        public Vec Pos, Vel;
        public float Radius, MaxSpeed, Mass, Accel, TurnRate;
        public byte Team, MovementClass;
        public sbyte Priority;
    }
    public struct Goal { public ulong Target; public Vec A, B; public float Reach; public byte Kind, Breaching; }
    public struct AgentState { public ulong Order; public Vec Pos, Vel, Heading; public byte State; }
    public const byte To = 3, Arrived = 2;

    [DllImport("throng")] public static extern int throng_create(ref Config config, out ulong world);
    [DllImport("throng")] public static extern int throng_destroy(ulong world);
    [DllImport("throng")] public static extern int throng_spawn(ulong world, Agent[] agents, UIntPtr count, [Out] ulong[] ids);
    [DllImport("throng")] public static extern int throng_move(ulong world, ulong[] ids, UIntPtr count, ref Goal goals, UIntPtr goalCount);
    [DllImport("throng")] public static extern int throng_step(ulong world);
    [DllImport("throng")] public static extern int throng_get(ulong world, ulong[] ids, UIntPtr count, [Out] AgentState[] states);
    // Not a string, which the runtime would free.
    [DllImport("throng")] static extern IntPtr throng_last_error();

    public static void Check(int result) {
        if (result != 0) throw new InvalidOperationException(Marshal.PtrToStringUTF8(throng_last_error()));
    }
}

static class March {
    static void Main() {
        var config = new Throng.Config { Width = 64, Height = 64 };
        Throng.Check(Throng.throng_create(ref config, out ulong world));
        var agents = new Throng.Agent[100];
        for (int i = 0; i < agents.Length; i++) {
            agents[i] = new Throng.Agent { Pos = new Throng.Vec { X = 2 + i % 10, Y = 2 + i / 10 }, Radius = 0.4f, MaxSpeed = 4 };
        }
        var ids = new ulong[agents.Length];
        var count = (UIntPtr)agents.Length;
        Throng.Check(Throng.throng_spawn(world, agents, count, ids));
        var goal = new Throng.Goal { Kind = Throng.To, A = new Throng.Vec { X = 40, Y = 40 } };
        Throng.Check(Throng.throng_move(world, ids, count, ref goal, (UIntPtr)1));

        var states = new Throng.AgentState[agents.Length];
        for (int tick = 0; tick < 600; tick++) {
            Throng.Check(Throng.throng_step(world));
            Throng.Check(Throng.throng_get(world, ids, count, states)); // in the order of ids: draw from these
        }
        Console.WriteLine("{0} of {1} have arrived", Array.FindAll(states, s => s.State == Throng.Arrived).Length, states.Length);
        Throng.Check(Throng.throng_destroy(world));
    }
}
