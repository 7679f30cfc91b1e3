s/__umulhi(/__mulhi(/
