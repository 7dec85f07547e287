return Dotflame.Decoder.Program.Main(args);
