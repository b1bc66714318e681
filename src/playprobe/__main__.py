from playprobe.cli.main import main

main()
